import { CopyIcon, DownloadIcon } from "@primer/octicons-react";
import type { BodyView as Body } from "../../../src/api/host/message-json.ts";
import { path, request } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useAction, useGet } from "../../api/queries.ts";
import { formatBytes, formatTime } from "../../format.ts";
import { IconButton } from "../../ui/button.tsx";
import { download } from "../../ui/copy.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Facts } from "../../ui/page.tsx";
import { Loaded, Notice } from "../../ui/states.tsx";
import { TraceLink } from "../trace/trace-table.tsx";
import { BodyView } from "./body-view.tsx";
import { FIELD_LABELS, type ShownMessage, type TextFieldName } from "./draft.ts";
import { DeleteButton, ResubmitButton, type Source, useSourcePaths } from "./message-actions.tsx";
import { StateBadge } from "./message-columns.tsx";
import { SendDialog } from "./send-dialog.tsx";

type WholeMessage = ShownMessage &
  Body &
  Partial<Record<"expiresAt" | "scheduledEnqueueTime" | "deadLetterSource", string>>;

interface Props {
  readonly source: Source;
  readonly sequenceNumber: string;
  onClose(): void;
}

export function MessagePanel({ source, sequenceNumber, onClose }: Props) {
  const { isTraced } = useNamespace();
  const address = useSourcePaths(source).inspect + path`/messages/${sequenceNumber}`;
  const query = useGet<WholeMessage>(address);
  const save = useAction(async () =>
    download(`message-${sequenceNumber}`, await (await request("GET", `${address}/body`)).blob()),
  );
  const one = { source, choice: { sequenceNumbers: [sequenceNumber] }, count: 1, onDone: onClose };
  return (
    <Dialog title={`Message ${sequenceNumber}`} size="panel" onClose={onClose}>
      <Loaded query={query}>
        {(message) => (
          <>
            <div className="row">
              <ResubmitButton {...one} />
              <DialogButton
                icon={CopyIcon}
                disabled={message.isBodyCut}
                dialog={(close) => <SendDialog entity={source.entity} original={message} onClose={close} />}
              >
                Edit a copy
              </DialogButton>
              <DeleteButton {...one} />
              {isTraced && message.messageId !== undefined && (
                <TraceLink messageId={message.messageId}>Trace its life</TraceLink>
              )}
            </div>
            {source.subqueue !== "main" && <DeadLetterReason message={message} />}
            <h3>Body</h3>
            <BodyView
              content={message}
              actions={
                <IconButton
                  icon={DownloadIcon}
                  label="Download the body"
                  isBusy={save.isPending}
                  onClick={() => save.mutate()}
                />
              }
            />
            <CustomProperties message={message} />
            <h3>System properties</h3>
            <Facts facts={factsOf(message)} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function DeadLetterReason({ message }: { message: WholeMessage }) {
  const { DeadLetterReason: reason, DeadLetterErrorDescription: description } =
    message.applicationProperties ?? {};
  return (
    <Notice tone="warning">
      <strong>{String(reason ?? "No reason was given.")}</strong> {String(description ?? "")}
    </Notice>
  );
}

/** As JSON, so that the text "5" can be told from the number. */
function CustomProperties({ message }: { message: WholeMessage }) {
  const entries = Object.entries(message.applicationProperties ?? {});
  if (entries.length === 0) return null;
  return (
    <>
      <h3>Custom properties</h3>
      <Facts
        facts={Object.fromEntries(
          entries.map(([name, value]) => [name, <code key={name}>{JSON.stringify(value)}</code>]),
        )}
      />
    </>
  );
}

function factsOf(message: WholeMessage) {
  const time = (text?: string) => text && formatTime(text);
  return {
    State: <StateBadge state={message.state} />,
    ...Object.fromEntries(
      Object.entries(FIELD_LABELS).map(([name, label]) => [label, message[name as TextFieldName]]),
    ),
    Enqueued: time(message.enqueuedTime),
    "Scheduled for": time(message.scheduledEnqueueTime),
    Expires: time(message.expiresAt),
    "Earlier deliveries": message.deliveryCount,
    "Dead-letter source": message.deadLetterSource,
    Size: formatBytes(message.size),
  };
}

import { api, path } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";
import { Notice } from "../../ui/states.tsx";
import { type Entity, topicOf } from "../entities/entity.ts";
import { draftOf, messageOf, type ShownMessage } from "./draft.ts";
import { BodyFields, PropertyFields } from "./message-fields.tsx";

interface Props {
  readonly entity: Entity;
  /** The message to start from. */
  readonly original?: ShownMessage;
  onClose(): void;
}

export function SendDialog({ entity, original, onClose }: Props) {
  const { base } = useNamespace();
  const target = topicOf(entity) ?? entity.name;
  const form = useForm(
    draftOf(original),
    (draft) => api.post(base + path`/messages/${target}/send`, messageOf(draft)),
    {
      success: (): string => (isScheduled ? "Scheduled." : "Sent."),
      onDone: onClose,
      fieldOf({ message, path }) {
        if (path.includes("bodyEncoding")) return "body";
        return /session ?id/i.test(message) ? "sessionId" : undefined;
      },
    },
  );
  const isScheduled: boolean = form.values.scheduledEnqueueTime !== "";
  return (
    <FormDialog
      title={`Send to ${target}`}
      size="wide"
      form={form}
      submitLabel={isScheduled ? "Schedule" : "Send"}
      onClose={onClose}
    >
      {entity.kind === "subscription" && (
        <Notice>Every subscription of {target} whose rules choose this message will get it.</Notice>
      )}
      {original && (
        <Notice>The original stays. Properties that are dates, UUIDs or binary are copied as text.</Notice>
      )}
      <BodyFields form={form} />
      <PropertyFields form={form} />
      <div className="field-grid">
        <TextField
          {...form.field("scheduledEnqueueTime")}
          label="Schedule for"
          type="datetime-local"
          hint={`In ${Intl.DateTimeFormat().resolvedOptions().timeZone}. Left empty, it is sent now.`}
        />
      </div>
    </FormDialog>
  );
}

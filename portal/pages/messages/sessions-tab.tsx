import { PencilIcon } from "@primer/octicons-react";
import { Link } from "wouter";
import type { SessionView } from "../../../src/api/host/inspect-routes.ts";
import type { BodyView as Body } from "../../../src/api/host/message-json.ts";
import { api, withQuery } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useGet } from "../../api/queries.ts";
import { formatTime } from "../../format.ts";
import { Confirm, Dialog, FormDialog } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Checkbox, TextArea } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";
import { Card } from "../../ui/page.tsx";
import { Badge, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, CursorPager, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { type Entity, entityHref } from "../entities/entity.ts";
import { BodyView } from "./body-view.tsx";
import { useSourcePaths } from "./message-actions.tsx";

const PAGE_SIZE = 50;

export function SessionsTab({ entity }: { entity: Entity }) {
  const href = entityHref(useNamespace().base, entity);
  const { inspect } = useSourcePaths({ entity, subqueue: "main" });
  const [{ after, session }, setView] = useUrlState({ after: "", session: "" });
  const query = useGet<SessionView[]>(`${inspect}/sessions`, {
    query: { after: after || undefined, top: PAGE_SIZE + 1 },
    live: true,
    keepsPrevious: true,
  });
  const columns: Column<SessionView>[] = [
    {
      header: "Session",
      kind: "filling",
      cell: ({ id }) => (
        <button
          type="button"
          className="link clipped"
          onClick={() => setView({ session: id }, { isNewEntry: true })}
        >
          {id}
        </button>
      ),
    },
    {
      header: "Lock",
      cell: ({ lockedUntil }) =>
        lockedUntil ? (
          <Badge tone="warning">Held until {formatTime(lockedUntil)}</Badge>
        ) : (
          <Badge>Free</Badge>
        ),
    },
    {
      header: "Messages",
      kind: "actions",
      cell: ({ id }) => (
        <Link href={withQuery(href, { session: id })} aria-label={`Messages of ${id}`}>
          Messages
        </Link>
      ),
    },
  ];
  const sessions = query.data ?? [];
  return (
    <Card isFlush>
      <Loaded query={query}>
        {() => (
          <Table
            label="Sessions"
            columns={columns}
            rows={sessions.slice(0, PAGE_SIZE)}
            keyOf={({ id }) => id}
            empty={<Empty title="No sessions">A session is listed while it has messages or a state.</Empty>}
          />
        )}
      </Loaded>
      <CursorPager
        from={after}
        next={sessions.length > PAGE_SIZE ? sessions[PAGE_SIZE - 1]?.id : undefined}
        onChange={(next) => setView({ after: next })}
      />
      {session && (
        <SessionPanel
          id={session}
          address={withQuery(`${inspect}/session-state`, { sessionId: session })}
          onClose={() => setView({ session: "" })}
        />
      )}
    </Card>
  );
}

function SessionPanel({ id, address, onClose }: { id: string; address: string; onClose(): void }) {
  const query = useGet<Body>(address, { live: true });
  const clear = (close: () => void) => (
    <Confirm
      title="Clear this session's state?"
      confirmLabel="Clear"
      action={() => api.put(address, {})}
      success="Cleared."
      onClose={close}
    >
      Its next receiver will find no state. Its messages stay.
    </Confirm>
  );
  return (
    <Dialog title={`Session ${id}`} size="panel" onClose={onClose}>
      <Loaded query={query}>
        {(state) => (
          <>
            <div className="row">
              <DialogButton
                icon={PencilIcon}
                disabled={state.isBodyCut}
                dialog={(close) => <EditState address={address} state={state} onClose={close} />}
              >
                Edit state
              </DialogButton>
              <DialogButton disabled={state.bodySize === 0} dialog={clear}>
                Clear state
              </DialogButton>
            </div>
            <h3>State</h3>
            <BodyView content={state} />
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function EditState({ address, state, onClose }: { address: string; state: Body; onClose(): void }) {
  const form = useForm(
    { body: state.body, isBinary: state.bodyEncoding === "base64" },
    ({ body, isBinary }) => api.put(address, { body, bodyEncoding: isBinary ? "base64" : "utf8" }),
    { success: "Saved.", onDone: onClose, fieldOf: () => "body" },
  );
  return (
    <FormDialog title="Edit state" form={form} submitLabel="Replace state" onClose={onClose}>
      <TextArea
        {...form.field("body")}
        label="State"
        rows={10}
        hint="It cannot be changed while a receiver holds the session."
      />
      <Checkbox {...form.field("isBinary")} label="This is base64" />
    </FormDialog>
  );
}

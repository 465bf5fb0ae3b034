import { XIcon } from "@primer/octicons-react";
import { Button } from "../../ui/button.tsx";
import { SelectField } from "../../ui/fields.tsx";
import { Empty } from "../../ui/states.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import type { Entity } from "../entities/entity.ts";
import { DeleteButton } from "./message-actions.tsx";
import { STATES } from "./message-columns.tsx";
import { MessageList } from "./message-list.tsx";

const STATE_OPTIONS = [
  { value: "", label: "Any state" },
  ...Object.entries(STATES).map(([value, { label }]) => ({ value, label })),
];

export function MessagesTab({ entity }: { entity: Entity }) {
  const [{ state, session }, setView] = useUrlState({ state: "", session: "", from: "" });
  const source = { entity, subqueue: "main" } as const;
  if (entity.kind === "topic") {
    const empty = (
      <Empty title="Nothing is scheduled">
        A scheduled message waits in the topic, and meets the rules when its time comes.
      </Empty>
    );
    return <MessageList source={source} filter={{}} empty={empty} />;
  }
  const controls = (
    <>
      <SelectField
        label="State"
        isLabelHidden
        options={STATE_OPTIONS}
        value={state}
        onChange={(next) => setView({ state: next, from: "" })}
      />
      {session && (
        <Button icon={XIcon} title="Show every session" onClick={() => setView({ session: "", from: "" })}>
          <span className="clipped">Session {session}</span>
        </Button>
      )}
    </>
  );
  return (
    <MessageList
      source={source}
      filter={{ state: state || undefined, sessionId: session || undefined }}
      controls={controls}
      actions={<DeleteButton source={source} count={entity.counts.active} />}
      empty={
        <Empty title="No messages">
          {entity.forwardTo
            ? `They go straight on to ${entity.forwardTo}.`
            : "They show here as they arrive. Looking takes no lock and counts no delivery."}
        </Empty>
      }
    />
  );
}

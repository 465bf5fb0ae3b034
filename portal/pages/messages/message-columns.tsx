import type { InspectedState } from "../../../src/broker/inspection/find-messages.ts";
import { formatBytes, formatTime } from "../../format.ts";
import { Badge, type Tone } from "../../ui/states.tsx";
import type { Column } from "../../ui/table.tsx";
import type { ShownMessage } from "./draft.ts";

export const STATES: Readonly<Record<InspectedState, { label: string; tone: Tone }>> = {
  active: { label: "Active", tone: "success" },
  locked: { label: "Locked", tone: "warning" },
  deferred: { label: "Deferred", tone: "neutral" },
  scheduled: { label: "Scheduled", tone: "info" },
};

export function StateBadge({ state }: { state: InspectedState }) {
  return <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>;
}

interface Options {
  readonly isDeadLetters: boolean;
  readonly hasSessions: boolean;
  readonly selected: ReadonlySet<string>;
  toggle(sequenceNumber: string): void;
  open(sequenceNumber: string): void;
}

export function messageColumns({
  isDeadLetters,
  hasSessions,
  selected,
  toggle,
  open,
}: Options): Column<ShownMessage>[] {
  const session: Column<ShownMessage> = {
    header: "Session",
    isMinor: true,
    cell: ({ sessionId }) => <span className="clipped">{sessionId}</span>,
  };
  const reason: Column<ShownMessage> = {
    header: "Reason",
    isMinor: true,
    cell: (message) => (
      <span className="clipped">{String(message.applicationProperties?.DeadLetterReason ?? "")}</span>
    ),
  };
  return [
    {
      header: "Selected",
      kind: "actions",
      cell: ({ sequenceNumber }) => (
        <input
          type="checkbox"
          aria-label={`Select message ${sequenceNumber}`}
          checked={selected.has(sequenceNumber)}
          onChange={() => toggle(sequenceNumber)}
        />
      ),
    },
    { header: "Number", cell: ({ sequenceNumber }) => <span className="muted">{sequenceNumber}</span> },
    {
      header: "Message",
      kind: "filling",
      cell: (message) => (
        <button type="button" className="message-summary" onClick={() => open(message.sequenceNumber)}>
          <span className="unseen">Open message {message.sequenceNumber}: </span>
          {message.subject && <strong>{message.subject} </strong>}
          <code>{previewOf(message)}</code>
        </button>
      ),
    },
    ...(hasSessions ? [session] : []),
    isDeadLetters ? reason : { header: "State", cell: ({ state }) => <StateBadge state={state} /> },
    { header: "Deliveries", kind: "number", isMinor: true, cell: ({ deliveryCount }) => deliveryCount },
    { header: "Size", kind: "number", isMinor: true, cell: ({ size }) => formatBytes(size) },
    {
      header: "Enqueued",
      kind: "number",
      isMinor: true,
      cell: ({ enqueuedTime = "" }) => formatTime(enqueuedTime),
    },
  ];
}

function previewOf({ body, bodyEncoding, bodySize = 0 }: ShownMessage): string {
  if (body === undefined) return "(large: open it to read it)";
  if (bodyEncoding === "base64") return `(binary, ${formatBytes(bodySize)})`;
  return body || "(empty)";
}

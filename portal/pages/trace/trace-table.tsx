import type { ReactNode } from "react";
import { Link } from "wouter";
import type { EventKind, TraceEvent } from "../../../src/api/kit/types.ts";
import { withQuery } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { formatTime } from "../../format.ts";
import { Badge, type Tone } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";

const TONES: Partial<Record<EventKind, Tone>> = {
  completed: "success",
  routed: "info",
  forwarded: "info",
  abandoned: "warning",
  lockExpired: "warning",
  duplicate: "warning",
  unrouted: "warning",
  expired: "warning",
  fault: "warning",
  deadLettered: "danger",
};

interface Props {
  readonly events: readonly TraceEvent[];
  readonly isOfOneMessage: boolean;
  readonly empty?: ReactNode;
}

export function TraceLink({ messageId, children }: { messageId: string; children: ReactNode }) {
  return <Link href={withQuery(`${useNamespace().base}/trace`, { messageId })}>{children}</Link>;
}

export function TraceTable({ events, isOfOneMessage, empty }: Props) {
  const message: Column<TraceEvent> = {
    header: "Message",
    cell: ({ messageId }) =>
      messageId !== undefined && <TraceLink messageId={messageId}>{messageId}</TraceLink>,
  };
  const columns: Column<TraceEvent>[] = [
    { header: "Time", isMinor: true, cell: ({ time }) => <time title={time}>{formatTime(time)}</time> },
    ...(isOfOneMessage ? [] : [message]),
    { header: "Event", isMinor: true, cell: ({ event }) => <Badge tone={TONES[event]}>{event}</Badge> },
    { header: "Entity", cell: ({ entity }) => <span className="expression">{entity}</span> },
    { header: "What happened", cell: ({ text }) => <span className="expression">{text}</span> },
  ];
  return <Table label="Trace" columns={columns} rows={events} keyOf={(_event, at) => at} empty={empty} />;
}

import { CheckCircleIcon, XIcon } from "@primer/octicons-react";
import type { Reasons } from "../../../src/broker/inspection/queue-inspector.ts";
import { formatNumber } from "../../format.ts";
import { Button } from "../../ui/button.tsx";
import { Choices } from "../../ui/fields.tsx";
import { Card } from "../../ui/page.tsx";
import { Empty } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import type { Entity } from "../entities/entity.ts";
import { DeleteButton, ResubmitButton, type Source, useSourcePaths } from "./message-actions.tsx";
import { MessageList } from "./message-list.tsx";
import { ScanProgress, useScan } from "./scan.tsx";

const REASONS_SHOWN = 10;
const LIVE_COUNT_MAX = 1000;

/** In the address a reason has a mark in front, so that the empty one differs from none. */
const MARK = "=";
const nameOf = (reason: string) => reason || "No reason given";

export function DeadLettersTab({ entity }: { entity: Entity }) {
  const [view, setView] = useUrlState({ queue: "deadLetter", reason: "", from: "" });
  const source = {
    entity,
    subqueue: view.queue === "transferDeadLetter" ? view.queue : "deadLetter",
  } as const;
  const reason = view.reason ? view.reason.slice(MARK.length) : undefined;
  const { counts } = entity;
  const all = { source, count: counts[source.subqueue] };
  const queues = [
    { value: "deadLetter", label: `Dead letters (${formatNumber(counts.deadLetter)})` },
    { value: "transferDeadLetter", label: `Failed transfers (${formatNumber(counts.transferDeadLetter)})` },
  ];
  const showAll = reason !== undefined && (
    <Button icon={XIcon} title="Show every reason" onClick={() => setView({ reason: "", from: "" })}>
      <span className="clipped">{nameOf(reason)}</span>
    </Button>
  );
  return (
    <>
      {(counts.transferDeadLetter > 0 || source.subqueue !== "deadLetter") && (
        <Choices
          label="Queue"
          isLabelHidden
          options={queues}
          value={source.subqueue}
          onChange={(queue) => setView({ queue, reason: "", from: "" })}
        />
      )}
      {all.count > 0 && (
        <ReasonTable source={source} onChoose={(chosen) => setView({ reason: MARK + chosen, from: "" })} />
      )}
      <MessageList
        key={source.subqueue}
        source={source}
        filter={{ reason }}
        controls={showAll}
        actions={
          <>
            <ResubmitButton {...all} />
            <DeleteButton {...all} />
          </>
        }
        empty={
          <Empty icon={CheckCircleIcon} title="No dead letters">
            Messages land here when a receiver rejects them, or when they fail too often.
          </Empty>
        }
      />
    </>
  );
}

type Counted = Omit<Reasons, "next"> & { next: number | null };
type Row = Reasons["reasons"][number];

function ReasonTable({ source, onChoose }: { source: Source; onChoose(reason: string): void }) {
  const scan = useScan<Counted>(
    `${useSourcePaths(source).inspect}/reasons`,
    {},
    {
      onwards: () => ({}),
      isLive: ([page]) => (page?.examined ?? 0) <= LIVE_COUNT_MAX,
    },
  );
  const counts = new Map<string, number>();
  for (const { reason, count } of scan.pages.flatMap(({ reasons }) => reasons))
    counts.set(reason, (counts.get(reason) ?? 0) + count);
  const rows = [...counts]
    .map(([reason, count]) => ({ reason, count }))
    .sort((left, right) => right.count - left.count)
    .slice(0, REASONS_SHOWN);
  const otherCount = rows.reduce((rest, { count }) => rest - count, scan.examined);
  // Until all are counted, a confirmation would name too few.
  const isWhole = scan.next === null;

  const columns: Column<Row>[] = [
    {
      header: "Reason",
      kind: "filling",
      cell: ({ reason }) => (
        <button type="button" className="link clipped" onClick={() => onChoose(reason)}>
          {nameOf(reason)}
        </button>
      ),
    },
    { header: "Count", kind: "number", cell: ({ count }) => formatNumber(count) },
    {
      header: "Actions",
      kind: "actions",
      cell: ({ reason, count }) =>
        isWhole && (
          <>
            <ResubmitButton
              source={source}
              choice={{ reason }}
              count={count}
              label={`Resubmit: ${nameOf(reason)}`}
            />
            <DeleteButton
              source={source}
              choice={{ reason }}
              count={count}
              label={`Delete: ${nameOf(reason)}`}
            />
          </>
        ),
    },
  ];
  if (rows.length === 0) return null;
  return (
    <Card isFlush>
      <Table label="Reasons" columns={columns} rows={rows} keyOf={({ reason }) => reason} />
      {(!isWhole || otherCount > 0) && (
        <div className="pager">
          {otherCount > 0 && <span className="muted">{formatNumber(otherCount)} have other reasons.</span>}
          {scan.isScanning && <ScanProgress verb="Counting" scan={scan} />}
          {!isWhole && !scan.isScanning && (
            <span className="muted">These are of the first {formatNumber(scan.examined)}.</span>
          )}
        </div>
      )}
    </Card>
  );
}

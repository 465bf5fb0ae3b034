import type { RefusalView } from "../../../src/api/host/quota-view.ts";
import { formatNumber, formatTime } from "../../format.ts";
import { Card } from "../../ui/page.tsx";
import { type Column, Table } from "../../ui/table.tsx";

const SHOWN_MAX = 10;

const COLUMNS: Column<RefusalView>[] = [
  {
    header: "Quota",
    cell: ({ quota, entity }) => (
      <>
        <strong>{quota}</strong>
        {entity && <div className="muted expression">{entity}</div>}
      </>
    ),
  },
  {
    header: "What the client was told",
    cell: ({ lastMessage }) => <span className="expression">{lastMessage}</span>,
  },
  { header: "Times", kind: "number", cell: ({ count }) => formatNumber(count) },
  { header: "Latest", kind: "number", isMinor: true, cell: ({ lastAt }) => formatTime(lastAt) },
];

export function RefusalsCard({ refusals }: { refusals: readonly RefusalView[] }) {
  if (refusals.length === 0)
    return <Card title="Recent refusals" description="Nothing has been refused since the server started." />;
  return (
    <Card isFlush title="Recent refusals">
      <Table
        label="Refusals"
        columns={COLUMNS}
        rows={refusals.slice(0, SHOWN_MAX)}
        keyOf={({ quota, entity }) => `${quota} ${entity}`}
      />
    </Card>
  );
}

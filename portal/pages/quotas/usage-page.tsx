import { DownloadIcon } from "@primer/octicons-react";
import type { PackCost } from "../../../src/capacity/usage/bill.ts";
import type { UsageReport } from "../../../src/capacity/usage/report.ts";
import { request, withQuery } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { useAction, useGet } from "../../api/queries.ts";
import { formatNumber } from "../../format.ts";
import { Button } from "../../ui/button.tsx";
import { download } from "../../ui/copy.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { Choices } from "../../ui/fields.tsx";
import { Card, Page, Stats } from "../../ui/page.tsx";
import { Badge, Empty, Loaded } from "../../ui/states.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { useUrlState } from "../../ui/url-state.ts";
import { PlanDialog } from "./plan-dialog.tsx";
import { PricesDialog } from "./prices-dialog.tsx";

const MONTHS = [
  { value: "this", label: "This month" },
  { value: "last", label: "Last month" },
];
const CHARGES = {
  units: "Messaging units",
  base: "Base charge",
  operations: "Operations",
  connections: "Connections",
  overage: "Connections beyond the pack",
  total: "Total",
};
const money = new Intl.NumberFormat(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 2 }).format;

const DAY_COLUMNS: Column<UsageReport["days"][number]>[] = [
  { header: "Day", cell: ({ date }) => <span className="nowrap">{date}</span> },
  { header: "Unit-hours", kind: "number", cell: ({ billedUnitHours }) => formatNumber(billedUnitHours) },
  { header: "Operations", kind: "number", isMinor: true, cell: ({ operations }) => formatNumber(operations) },
  {
    header: "Peak connections",
    kind: "number",
    isMinor: true,
    cell: ({ peakConnections }) => formatNumber(peakConnections),
  },
  {
    header: "Billed connections",
    kind: "number",
    isMinor: true,
    cell: ({ billedConnections }) => formatNumber(billedConnections),
  },
  { header: "Cost", kind: "number", cell: ({ costs }) => money(costs.total) },
];

export default function UsagePage() {
  const address = `${useNamespace().base}/usage`;
  const [{ month }, setView] = useUrlState({ month: "this" });
  const query = useGet<UsageReport>(address, { query: { month }, live: 60_000, keepsPrevious: true });
  const report = query.data;
  const save = useAction(async () => {
    const response = await request("GET", withQuery(address, { month, format: "csv" }));
    download(`usage-${report?.namespace}-${report?.month}.csv`, await response.blob());
  });
  const actions = (
    <>
      <Choices
        label="Month"
        isLabelHidden
        options={MONTHS}
        value={month}
        onChange={(next) => setView({ month: next })}
      />
      <Button icon={DownloadIcon} disabled={!report} isBusy={save.isPending} onClick={() => save.mutate()}>
        CSV
      </Button>
    </>
  );
  return (
    <Page
      title="Usage"
      description="What this would cost in Azure, by calendar month in UTC. Busway charges nothing."
      actions={actions}
    >
      <Loaded query={query}>{(loaded) => <Report report={loaded} />}</Loaded>
    </Page>
  );
}

function Report({ report }: { report: UsageReport }) {
  const { costs, days, packs, prices, cheapestPack, cheapestCustomPack } = report;
  const chargeColumns: Column<keyof typeof CHARGES>[] = [
    {
      header: "Charge",
      cell: (name) => (name === "total" ? <strong>{CHARGES[name]}</strong> : CHARGES[name]),
    },
    {
      header: "Cost",
      kind: "number",
      cell: (name) => (name === "total" ? <strong>{money(costs[name])}</strong> : money(costs[name])),
    },
  ];
  const packColumns: Column<PackCost>[] = [
    {
      header: "Pack",
      cell: ({ pack, isCustom }) => (
        <span className="row">
          {pack === 0 ? "Pay as you go" : `${isCustom ? "Custom pack" : "Pack"} of ${formatNumber(pack)}`}
          {pack === report.pack && <Badge tone="info">Held</Badge>}
          {pack === (cheapestCustomPack ?? cheapestPack) && <Badge tone="success">Cheapest</Badge>}
        </span>
      ),
    },
    { header: "Cost", kind: "number", cell: ({ cost }) => money(cost) },
  ];
  return (
    <>
      <Stats
        stats={{
          [`Estimate for ${report.month}`]: money(costs.total),
          "Billed unit-hours": formatNumber(report.billedUnitHours),
          Operations: formatNumber(report.operations),
          "Peak connections": formatNumber(report.peakConnections),
        }}
      />
      <div className="halves">
        <Card
          isFlush
          title="Estimated bill"
          description="In US dollars, unless you set other prices."
          actions={
            <DialogButton dialog={(close) => <PricesDialog prices={prices} onClose={close} />}>
              Prices
            </DialogButton>
          }
        >
          <Table
            label="Charges"
            columns={chargeColumns}
            rows={Object.keys(CHARGES) as (keyof typeof CHARGES)[]}
            keyOf={(name) => name}
          />
        </Card>
        <Card
          isFlush
          title="Connection packs"
          description="The same connections with each pack."
          actions={
            <DialogButton dialog={(close) => <PlanDialog onClose={close} />}>Change pack</DialogButton>
          }
        >
          <Table label="Packs" columns={packColumns} rows={packs} keyOf={({ pack }) => pack} />
        </Card>
      </div>
      <Card isFlush title="By day">
        <Table
          label="Days"
          columns={DAY_COLUMNS}
          rows={days.toReversed()}
          keyOf={({ date }) => date}
          empty={<Empty title="No usage in this month" />}
        />
      </Card>
    </>
  );
}

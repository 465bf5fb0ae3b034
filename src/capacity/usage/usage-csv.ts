import { toCsv } from "../../metrics/csv.ts";
import type { UsageReport } from "./report.ts";

/** A row for each namespace and day, and no totals, so that a column can be summed. */
export function usageCsv(reports: readonly UsageReport[]): string {
  const rows = reports.flatMap(({ namespace, days }) => days.map((day) => ({ namespace, ...day })));
  return toCsv(rows, {
    namespace: (row) => row.namespace,
    date: (row) => row.date,
    unitHours: (row) => row.unitHours,
    billedUnitHours: (row) => row.billedUnitHours,
    operations: (row) => row.operations,
    peakConnections: (row) => row.peakConnections,
    billedConnections: (row) => row.billedConnections,
    pack: (row) => row.pack ?? undefined,
    overageConnections: (row) => row.overageConnections,
    unitsCost: (row) => row.costs.units,
    baseCost: (row) => row.costs.base,
    operationsCost: (row) => row.costs.operations,
    connectionsCost: (row) => row.costs.connections,
    overageCost: (row) => row.costs.overage,
    totalCost: (row) => row.costs.total,
  });
}

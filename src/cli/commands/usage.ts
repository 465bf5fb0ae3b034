import { type Command, Option } from "commander";
import type { NamespaceView } from "../../api/host/namespace-view.ts";
import type { PackCost } from "../../capacity/usage/bill.ts";
import type { UsageReport } from "../../capacity/usage/report.ts";
import { usageCsv } from "../../capacity/usage/usage-csv.ts";
import type { Client } from "../client.ts";
import { type Columns, details, sentence, table } from "../layout.ts";
import { collect, readPairs } from "./flags.ts";
import { commandInNamespace, namespacePath, report, withQuery } from "./support.ts";

const money = (amount: number) => amount.toFixed(2);
const short = (value: number) => Number(value.toFixed(2));

const DAY_COLUMNS: Columns<UsageReport["days"][number]> = {
  DATE: ({ date }) => date,
  "UNIT HOURS": ({ unitHours }) => short(unitHours),
  "BILLED HOURS": ({ billedUnitHours }) => billedUnitHours,
  OPERATIONS: ({ operations }) => operations,
  "PEAK CONNECTIONS": ({ peakConnections }) => peakConnections,
  "5-MINUTE PEAK": ({ billedConnections }) => short(billedConnections),
  PACK: ({ pack }) => (pack === null ? undefined : packName(pack)),
  OVERAGE: ({ overageConnections }) => short(overageConnections),
  COST: ({ costs }) => money(costs.total),
};

const PACK_COLUMNS: Columns<PackCost> = {
  PACK: ({ pack, isCustom }) => (isCustom ? `${pack} (custom)` : packName(pack)),
  "WOULD HAVE COST": ({ cost }) => money(cost),
};

export function addUsageCommand(program: Command): void {
  commandInNamespace(program, "usage", "show a month's unit hours, connections and estimated bill")
    .addOption(new Option("--all", "of every namespace").conflicts("namespace"))
    .option("--month <month>", "such as 2030-01, or last (default: this one)")
    .option("--price <name=amount>", "use this price, as in unitHour=0.93; repeatable", collect)
    .option("--save-prices", "keep those prices for later reports; the amount `default` removes one")
    .option("--csv", "print CSV, with a row for each day")
    .action(({ namespace, all, month, price = [], savePrices, csv }, command) => {
      const prices = readPairs("--price", price);
      if (savePrices && price.length === 0) command.error("--save-prices needs a --price.");
      const usageOf = async (client: Client, name: string | undefined) => {
        const path = `${namespacePath(name)}/usage`;
        if (savePrices) await client.call("PATCH", `${path}/prices`, prices);
        return client.call<UsageReport>("GET", withQuery(path, { month, price: savePrices ? [] : price }));
      };
      const ofAll = async (client: Client) => {
        const reports: UsageReport[] = [];
        for (const { name } of await client.list<NamespaceView>("/namespaces"))
          reports.push(await usageOf(client, name));
        return reports;
      };
      return report<UsageReport | UsageReport[]>(
        command,
        (client) => (all ? ofAll(client) : usageOf(client, namespace)),
        (result) => (csv ? usageCsv([result].flat()) : [result].flat().map(describe).join("\n")),
      );
    });
}

function describe(usage: UsageReport): string {
  const { namespace, month, days, costs, packs, cheapestPack, cheapestCustomPack } = usage;
  if (days.length === 0) return sentence(`No usage of '${namespace}' is recorded for ${month}.`);
  const bill = {
    "Messaging units": money(costs.units),
    "Base charge": money(costs.base),
    Operations: money(costs.operations),
    Connections: money(costs.connections),
    Overage: money(costs.overage),
    "Estimated bill": money(costs.total),
  };
  const custom =
    cheapestCustomPack === null ? "" : ` A custom pack of ${cheapestCustomPack} would have cost less still.`;
  return [
    sentence(`Usage of '${namespace}' in ${month}, by UTC day`),
    table([...days, { ...usage, date: month }], DAY_COLUMNS),
    details(bill),
    table(packs, PACK_COLUMNS),
    sentence(`Cheapest pack: ${packName(cheapestPack)}.${custom}`),
  ].join("\n");
}

function packName(pack: number): string {
  return pack === 0 ? "pay as you go" : String(pack);
}

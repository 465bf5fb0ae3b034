import type { Command } from "commander";
import type { QuotasView, QuotaView, RefusalView } from "../../api/host/quota-view.ts";
import { showAmount } from "../../resources/quotas/amounts.ts";
import { type Columns, sentence, table } from "../layout.ts";
import { call, commandInNamespace, pathIn, report } from "./support.ts";

const amountOf = (amount: number | null, { unit }: QuotaView) =>
  amount === null ? null : showAmount(amount, unit);

const COLUMNS: Columns<QuotaView> = {
  QUOTA: ({ name }) => name,
  LIMIT: limitOf,
  USE: shownUse,
  PEAK: (quota) => amountOf(quota.peak, quota),
  "SET BY": ({ setBy, isOwnChoice }) => (isOwnChoice ? `${setBy} (Busway's own figure)` : setBy),
};

const REFUSAL_COLUMNS: Columns<RefusalView> = {
  "LAST REFUSED": ({ lastAt }) => lastAt.replace(/\.\d+/, ""),
  QUOTA: ({ quota }) => quota,
  TIMES: ({ count }) => count,
  MESSAGE: ({ lastMessage }) => lastMessage,
};

export function addQuotaCommands(program: Command): void {
  const group = program.command("quota").description("show each limit and its use; set or reset one");

  commandInNamespace(group, "show [name]", "show every quota or one, and what was refused", true)
    .alias("list")
    .action((name, _options, command) => {
      if (name !== undefined) return reportOne(command, "GET", name);
      return report(command, call<QuotasView>("GET", pathIn(command, "quotas")), describe);
    });

  commandInNamespace(
    group,
    "set <name> <limit>",
    "change a limit at once: 200, 2GB, 10min or unlimited",
  ).action((name, limit, _options, command) => reportOne(command, "PATCH", name, { limit }));

  commandInNamespace(group, "reset <name>", "return a limit to the tier's or the preset's").action(
    (name, _options, command) => reportOne(command, "DELETE", name),
  );
}

function reportOne(command: Command, method: "GET" | "PATCH" | "DELETE", name: string, body?: object) {
  return report(
    command,
    call<QuotaView>(method, pathIn(command, "quotas", name), body),
    (quota) => `${sentence(`${quota.title}:`)}${table([quota], COLUMNS)}`,
  );
}

function describe({ quotas, refusals }: QuotasView): string {
  return table(quotas, COLUMNS) + (refusals.length > 0 ? `\n${table(refusals, REFUSAL_COLUMNS)}` : "");
}

function limitOf({ limit, unit, isAdjustable }: QuotaView): string | null {
  return isAdjustable ? showAmount(limit ?? Infinity, unit) : null;
}

function shownUse(quota: QuotaView): string | null {
  const { use, limit, usedBy, entityLimit } = quota;
  if (!use) return amountOf(use, quota);
  const bound = entityLimit ?? limit;
  const percent = bound ? Math.floor((100 * use) / bound) : 0;
  const ofOwn = bound === limit ? "" : ` of ${amountOf(bound, quota)}`;
  const share = percent > 0 ? ` (${percent}%)` : "";
  return `${amountOf(use, quota)}${ofOwn}${share}${usedBy ? ` in ${usedBy}` : ""}`;
}

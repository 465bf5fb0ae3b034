/** What a refusal or a warning says of its quota: the name, the limit, the use and the command that raises it. */

import { showAmount, writeAmount } from "./amounts.ts";
import { limitOf, type Plan } from "./limits.ts";
import { type QuotaPreset, smallestPackFor } from "./packs.ts";
import { QUOTAS, type Quota, type QuotaName, quotaLabel } from "./table.ts";

export interface Excess {
  /** What is held now or, for a quota on single requests, what this one asked for. */
  readonly use: number;
  /** The use is what was asked for, though the quota is on something held. */
  readonly isRequest?: true;
  /** The limit that would have let it through. One more than a held use, if left out. */
  readonly wanted?: number;
  /** The entity that it is about. */
  readonly subject?: string;
  /** An entity's own setting, where that is the limit, and the command that raises it. */
  readonly own?: { readonly limit: number; readonly command: string };
}

export interface NamedPlan extends Plan {
  /** Left out while a file is checked that belongs to no namespace yet. */
  readonly name?: string;
  readonly kind?: "Relay";
  /** Azure's own figures, which no command changes. */
  readonly isFixed?: true;
}

export function explain(plan: NamedPlan, preset: QuotaPreset, name: QuotaName, excess: Excess): string {
  const { unit, tag, max = Infinity }: Quota = QUOTAS[name];
  const isPerRequest = excess.isRequest ?? QUOTAS[name].isPerRequest;
  const { use, own, wanted = isPerRequest ? use : use + 1 } = excess;
  const { limit, source, isOwnChoice } = limitOf(plan, name, preset);
  const amounts = [own?.limit ?? limit, use].map((amount) => showAmount(amount, unit));
  const figures =
    `Quota '${quotaLabel(name)}': limit ${amounts[0]}${ownChoiceMark(isOwnChoice)}, ` +
    `${isPerRequest ? "this one" : "in use"} ${amounts[1]}.`;

  if (own) return `${figures} Raise it with: ${own.command}`;
  if (wanted > max) return `${figures} It cannot be raised above ${showAmount(max, unit)}.`;
  const amount = writeAmount(Math.min(roomFor(wanted, limit), max), unit);
  if (plan.isFixed) {
    return `${figures} Here Azure's figure holds. An ARM template can raise it with the tag "${tag}": "${amount}".`;
  }
  if (name !== "connections") {
    const where = name === "namespaces" ? "" : ` -n ${plan.name}`;
    return `${figures} Raise it with: busway quota set ${quotaLabel(name)} ${amount}${where}`;
  }

  const update = `busway namespace update ${plan.name}`;
  if (source !== "pack") return `${figures} Raise it with: ${update} --connection-quota ${amount}`;
  const pack = smallestPackFor(wanted);
  if (!pack)
    return `${figures} No pack allows more. Set a custom quota with: ${update} --connection-quota ${amount}`;
  const offer = `The pack of ${pack.size} allows ${pack.originalQuota}${ownChoiceMark(pack.isOwnChoice)}.`;
  return `${figures} ${offer} Raise it with: ${update} --connection-pack ${pack.size}`;
}

function ownChoiceMark(isOwnChoice: boolean | undefined): string {
  return isOwnChoice ? " (Busway's own figure)" : "";
}

/** Doubling keeps the figure round, and leaves room to spare. */
function roomFor(wanted: number, limit: number): number {
  let amount = Math.max(limit * 2, 1);
  while (amount < wanted) amount *= 2;
  return amount;
}

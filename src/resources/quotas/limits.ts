/** What each quota comes to for one namespace, and where that was set. */

import { resourceErrors } from "../../errors/resources.ts";
import type { NamespaceDescription, Tags } from "../descriptions.ts";
import { closestChoice } from "../suggestions.ts";
import { isOwnTag, tagValue } from "../tags.ts";
import { readAmount } from "./amounts.ts";
import { DEFAULT_PRESET, PACK_TAG, PRESET_TAG, packOf, presetOf, presetQuota } from "./packs.ts";
import { QUOTA_NAMES, QUOTAS, type Quota, type QuotaName } from "./table.ts";

/** `Infinity` where there is no limit. */
export type Limits = Readonly<Record<QuotaName, number>>;

/** The part of a namespace that its limits depend on. */
export type Plan = Pick<NamespaceDescription, "tier" | "units" | "tags">;

export interface Limit {
  readonly limit: number;
  readonly source: "tier" | "units" | "preset" | "pack" | "custom";
  /** The figure is Busway's, since Azure published none. */
  readonly isOwnChoice?: boolean;
}

const KNOWN_TAGS = [PACK_TAG, PRESET_TAG, ...QUOTA_NAMES.map((name) => QUOTAS[name].tag)];

/** Only `connections` depends on the server's preset. */
export function limitOf(plan: Plan, name: QuotaName, serverPreset = DEFAULT_PRESET): Limit {
  const quota: Quota = QUOTAS[name];
  const custom = tagValue(plan.tags, quota.tag);
  if (custom !== undefined) return { limit: readAmount(quota.tag, custom, quota), source: "custom" };

  const preset = name === "connections" ? presetOf(plan, serverPreset) : DEFAULT_PRESET;
  if (preset !== DEFAULT_PRESET) {
    return { ...presetQuota(preset, packOf(plan)), source: preset === "original" ? "pack" : "preset" };
  }
  const figure = quota.defaults[plan.tier];
  if (quota.isPerUnit && plan.units !== undefined) return { limit: figure * plan.units, source: "units" };
  return { limit: figure, source: "tier" };
}

export function limitsOf(plan: Plan, serverPreset = DEFAULT_PRESET): Limits {
  const limits = QUOTA_NAMES.map((name) => [name, limitOf(plan, name, serverPreset).limit]);
  return Object.fromEntries(limits);
}

/** Refuses a bad value, and a misspelt name, which would otherwise leave the limit as it was in silence. */
export function checkQuotaTags(tags: Tags): void {
  for (const [name, value] of Object.entries(tags)) {
    if (!isOwnTag(name)) continue;
    const isNamed = (tag: string) => tag.toLowerCase() === name.toLowerCase();
    const quota = Object.values<Quota>(QUOTAS).find(({ tag }) => isNamed(tag));
    if (quota?.inapplicable) {
      throw resourceErrors.invalidValue(name, value, `left out, since ${quota.inapplicable}`);
    }
    if (quota) readAmount(name, value, quota);
    if (KNOWN_TAGS.some(isNamed) || !/quota|qouta|(pack|connection)s?$/i.test(name)) continue;
    const closest = closestChoice(name, KNOWN_TAGS);
    const cure = closest ? `Did you mean '${closest}'?` : "'busway quota --json' lists each quota's tag.";
    throw resourceErrors.unknownProperty(name, "Busway's tags", cure);
  }
  packOf({ tags });
  presetOf({ tags });
}

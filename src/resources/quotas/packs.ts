/** Connection packs, and the presets that turn a pack into a quota. The pack sets only the price. */

import { resourceErrors } from "../../errors/resources.ts";
import type { Tags } from "../descriptions.ts";
import { readChoice } from "../fields.ts";
import { tagValue } from "../tags.ts";
import { QUOTAS } from "./table.ts";

export const PACK_TAG = "busway.connectionPack";
export const PRESET_TAG = "busway.quotaPreset";

export const QUOTA_PRESETS = ["original", "flat", "current"] as const;
export type QuotaPreset = (typeof QUOTA_PRESETS)[number];
export const DEFAULT_PRESET: QuotaPreset = "current";

export const PAY_AS_YOU_GO = 0;
const FLAT_QUOTA = 2000;
const PACK_SIZE_MAX = 1_000_000;

/** Azure published two of these quotas. The others lie on the line between those two, rounded to tens. */
export const PACKS = [
  { size: PAY_AS_YOU_GO, originalQuota: 50, isOwnChoice: false },
  { size: 5, originalQuota: 60, isOwnChoice: true },
  { size: 25, originalQuota: 90, isOwnChoice: true },
  { size: 100, originalQuota: 210, isOwnChoice: true },
  { size: 500, originalQuota: 835, isOwnChoice: false },
] as const;

export function readPack(property: string, value: unknown): number {
  const text = String(value).trim();
  if (/^(none|payg|pay[- ]?as[- ]?you[- ]?go)$/i.test(text)) return PAY_AS_YOU_GO;
  const size = /^(\d+|[1-9]\d{0,2}(,\d{3})+)$/.test(text) ? Number(text.replaceAll(",", "")) : Infinity;
  if (size <= PACK_SIZE_MAX) return size;
  const expected = `'none' to pay as you go, 5, 25, 100, 500 or a custom size up to ${PACK_SIZE_MAX}`;
  throw resourceErrors.invalidValue(property, value, expected);
}

/** The connections that the namespace's pack includes: none when it pays as it goes. */
export function packOf({ tags }: { readonly tags?: Tags }): number {
  return readPack(PACK_TAG, tagValue(tags, PACK_TAG) ?? PAY_AS_YOU_GO);
}

export function presetOf({ tags }: { readonly tags?: Tags }, serverPreset = DEFAULT_PRESET): QuotaPreset {
  return readChoice(PRESET_TAG, tagValue(tags, PRESET_TAG) ?? serverPreset, QUOTA_PRESETS);
}

/** A custom pack gets the quota of the largest standard one within it, and never less than its own size. */
export function presetQuota(preset: QuotaPreset, pack: number): { limit: number; isOwnChoice: boolean } {
  if (preset === "current") return { limit: QUOTAS.connections.defaults.Standard, isOwnChoice: false };
  if (preset === "flat") return { limit: FLAT_QUOTA, isOwnChoice: false };
  const { size, originalQuota, isOwnChoice } = PACKS.findLast(({ size }) => size <= pack) ?? PACKS[0];
  return { limit: Math.max(originalQuota, pack), isOwnChoice: isOwnChoice || size !== pack };
}

/** Under the `original` preset. Undefined when only a custom quota will do. */
export function smallestPackFor(connections: number) {
  return PACKS.find(({ originalQuota }) => originalQuota >= connections);
}

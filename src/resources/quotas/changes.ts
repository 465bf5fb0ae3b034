/** Turns what an operator asks for into changes of a namespace's tags. */

import { quotaErrors } from "../../errors/quotas.ts";
import { resourceErrors } from "../../errors/resources.ts";
import { type Fields, readChoice } from "../fields.ts";
import { closestChoice } from "../suggestions.ts";
import { isReset, readTags, withTags } from "../tags.ts";
import { readAmount, writeAmount } from "./amounts.ts";
import { PACK_TAG, PAY_AS_YOU_GO, PRESET_TAG, QUOTA_PRESETS, readPack } from "./packs.ts";
import { QUOTA_NAMES, QUOTAS, type QuotaName, quotaLabel } from "./table.ts";

/** Null removes a tag. */
export type TagChanges = Record<string, string | null>;

export const CONNECTION_SETTINGS = ["connectionQuota", "connectionPack", "quotaPreset"] as const;

const bare = (name: string) => name.toLowerCase().replace(/^busway\.|[-_ ]|quota$/g, "");

/** By its name in any case, with or without hyphens, or by its tag. */
export function readQuotaName(text: string): QuotaName {
  const found = QUOTA_NAMES.find((name) => [bare(name), bare(QUOTAS[name].tag)].includes(bare(text)));
  if (!found) throw quotaErrors.unknownQuota(text, closestChoice(text, QUOTA_NAMES.map(quotaLabel)));
  return found;
}

/** `property` names the value in a refusal. */
export function quotaChange(name: QuotaName, value: unknown, property = "limit"): TagChanges {
  const quota = QUOTAS[name];
  if (isReset(value)) return { [quota.tag]: null };
  if (quota.inapplicable) {
    throw resourceErrors.invalidValue(property, value, `left out, since ${quota.inapplicable}`);
  }
  return { [quota.tag]: writeAmount(readAmount(property, value, quota), quota.unit) };
}

export function connectionChanges(fields: Fields<(typeof CONNECTION_SETTINGS)[number]>): TagChanges {
  const { connectionQuota, connectionPack, quotaPreset } = fields;
  const changes =
    connectionQuota === undefined ? {} : quotaChange("connections", connectionQuota, "connectionQuota");
  if (connectionPack !== undefined) {
    // Pay as you go is billed by the connection, so it differs from having no pack at all.
    const pack = isReset(connectionPack) ? null : readPack("connectionPack", connectionPack);
    changes[PACK_TAG] = pack === PAY_AS_YOU_GO ? "none" : (pack?.toString() ?? null);
  }
  if (quotaPreset !== undefined) {
    changes[PRESET_TAG] = isReset(quotaPreset) ? null : readChoice("quotaPreset", quotaPreset, QUOTA_PRESETS);
  }
  return changes;
}

/** A new namespace's properties, with the short forms turned into the tags that they stand for. */
export function withConnectionTags(fields: Fields): Fields {
  const { connectionQuota, connectionPack, quotaPreset, tags = {}, ...properties } = fields;
  const changes = connectionChanges({ connectionQuota, connectionPack, quotaPreset });
  return { ...properties, tags: withTags(readTags(tags), changes) };
}

/** A namespace's defaults and validation. */

import { relayResourceErrors } from "../errors/relay-resources.ts";
import { oneOf, resourceErrors } from "../errors/resources.ts";
import { RIGHTS, readAuthorizationRules } from "./authorization-rules.ts";
import type { AuthorizationRule, NamespaceDescription, NamespaceKind, Tier } from "./descriptions.ts";
import { readAt, readChoice, readInteger, Shape } from "./fields.ts";
import { readNamespaceName } from "./names.ts";
import { pathKey } from "./paths.ts";
import { PLACEMENT_KEYS, readPlacement } from "./placement.ts";
import { readPrices } from "./prices.ts";
import { checkKeys } from "./quotas/declaration-checks.ts";
import { checkQuotaTags } from "./quotas/limits.ts";
import { Quotas } from "./quotas/quotas.ts";
import { readTags } from "./tags.ts";

const NAMESPACE_KINDS: readonly NamespaceKind[] = ["ServiceBus", "Relay"];
export const TIERS: readonly Tier[] = ["Basic", "Standard", "Premium"];
export const DEFAULT_TIER: Tier = "Premium";
export const MESSAGING_UNITS: readonly number[] = [1, 2, 4, 8, 16];
export const ROOT_RULE_NAME = "RootManageSharedAccessKey";

const DEFAULT_UNITS = 16;
const NAMESPACE = new Shape("a namespace", [
  "name",
  "kind",
  "tier",
  "units",
  "tags",
  "authorizationRules",
  ...PLACEMENT_KEYS,
]);

function readUnits(value: unknown): number {
  const units = readInteger("units", value);
  if (!MESSAGING_UNITS.includes(units))
    throw resourceErrors.invalidValue("units", units, oneOf(MESSAGING_UNITS));
  return units;
}

function readNamespaceTags(value: unknown): Pick<NamespaceDescription, "tags"> {
  const tags = readTags(value ?? {});
  checkQuotaTags(tags);
  readPrices(tags);
  return Object.keys(tags).length > 0 ? { tags } : {};
}

function isRootRule({ name }: AuthorizationRule): boolean {
  return pathKey(name) === pathKey(ROOT_RULE_NAME);
}

function withRootRule(rules: AuthorizationRule[], newKey: () => string): AuthorizationRule[] {
  if (rules.some(isRootRule)) return rules;
  return [{ name: ROOT_RULE_NAME, rights: RIGHTS, primaryKey: newKey(), secondaryKey: newKey() }, ...rules];
}

function readNamespace(input: unknown, newKey: () => string): NamespaceDescription {
  const fields = NAMESPACE.read(input);
  const name = readNamespaceName(NAMESPACE.required(fields, "name"));
  const isRelay = readChoice("kind", fields.kind ?? "ServiceBus", NAMESPACE_KINDS) === "Relay";
  const tier = readChoice("tier", fields.tier ?? (isRelay ? "Standard" : DEFAULT_TIER), TIERS);
  if (isRelay && tier !== "Standard") throw relayResourceErrors.onlyStandard(tier);
  const labels = { ...readAt(["tags"], () => readNamespaceTags(fields.tags)), ...readPlacement(fields) };
  const authorizationRules = withRootRule(readAuthorizationRules(fields.authorizationRules, newKey), newKey);

  if (tier === "Premium") {
    return { name, tier, units: readUnits(fields.units ?? DEFAULT_UNITS), ...labels, authorizationRules };
  }
  if (fields.units !== undefined) throw resourceErrors.unitsWithoutPremium(tier, MESSAGING_UNITS);
  return { name, ...(isRelay && { kind: "Relay" }), tier, ...labels, authorizationRules };
}

/**
 * Validates a `NamespaceInput` and fills in its defaults, among them the root rule and any missing key.
 * The keys of `previous` stay, whatever the quota on them has become, and `running` is told of a refusal.
 */
export function describeNamespace(
  input: unknown,
  newKey: () => string,
  previous?: NamespaceDescription,
  running?: Quotas,
): NamespaceDescription {
  const namespace = readNamespace(input, newKey);
  const rules = namespace.authorizationRules;
  const root = rules.filter(isRootRule);
  const quotas = running?.forPlan(namespace) ?? new Quotas(namespace);
  checkKeys(quotas, rules, previous?.authorizationRules ?? root);
  return namespace;
}

/** A hybrid connection: a named path in a Relay namespace, at which senders meet listeners. */

import { quotaErrors } from "../errors/quotas.ts";
import { relayResourceErrors } from "../errors/relay-resources.ts";
import { readAuthorizationRules } from "./authorization-rules.ts";
import type { AuthorizationRule } from "./descriptions.ts";
import { readUserMetadata } from "./entity.ts";
import { readBoolean, readList, Shape } from "./fields.ts";
import { readPathName, UniqueNames } from "./names.ts";
import { checkKeys, checkName } from "./quotas/declaration-checks.ts";
import type { Quotas } from "./quotas/quotas.ts";

export interface HybridConnectionDescription {
  readonly name: string;
  /** False lets anyone send. A listener always needs a token. */
  readonly requiresClientAuthorization: boolean;
  readonly userMetadata?: string;
  readonly authorizationRules: readonly AuthorizationRule[];
}

export interface HybridConnection extends HybridConnectionDescription {
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
}

const HYBRID_CONNECTION = new Shape("a hybrid connection", [
  "name",
  "requiresClientAuthorization",
  "userMetadata",
  "authorizationRules",
]);

/** Validates a `HybridConnectionInput` and fills in its defaults, among them any missing key. */
export function describeHybridConnection(input: unknown, newKey: () => string): HybridConnectionDescription {
  const fields = HYBRID_CONNECTION.read(input);
  const { requiresClientAuthorization = true } = fields;
  return {
    name: readPathName("name", HYBRID_CONNECTION.required(fields, "name")),
    requiresClientAuthorization: readBoolean("requiresClientAuthorization", requiresClientAuthorization),
    ...readUserMetadata(fields.userMetadata),
    authorizationRules: readAuthorizationRules(fields.authorizationRules, newKey),
  };
}

export function describeHybridConnections(input: unknown, newKey: () => string) {
  const names = new UniqueNames("another hybrid connection");
  return readList("hybridConnections", input, (one) => names.claim(describeHybridConnection(one, newKey)));
}

export function withoutTimes(connection: HybridConnection): HybridConnectionDescription {
  const { createdAtMs: _created, updatedAtMs: _updated, ...description } = connection;
  return description;
}

/** What it has already is never refused, whatever the quotas have become. */
export function checkHybridConnection(
  quotas: Quotas,
  { name, authorizationRules }: HybridConnectionDescription,
  previous: HybridConnectionDescription | undefined,
): void {
  if (quotas.plan.kind !== "Relay") throw relayResourceErrors.notRelay(quotas.plan.name ?? "");
  if (!previous) checkName(quotas, "pathLength", name);
  checkKeys(quotas, authorizationRules, previous?.authorizationRules ?? [], name);
}

/** They are a Relay namespace's entities, and Azure's figure for them is the same. */
export function checkHybridConnectionCount(quotas: Quotas, use: number, wanted: number): void {
  if (wanted <= use || wanted <= quotas.limits.entities) return;
  const error = quotaErrors.tooMany("hybrid connections", `the namespace '${quotas.plan.name}'`);
  throw quotas.refusal("entities", { use, wanted }, error);
}

/** The quotas that one entity or rule can exceed by itself. What it has already is never refused. */

import { MIB } from "../../bytes.ts";
import { BuswayError } from "../../errors/busway-error.ts";
import { relayResourceErrors } from "../../errors/relay-resources.ts";
import { resourceErrors } from "../../errors/resources.ts";
import { ruleErrors } from "../../errors/rules.ts";
import { parseRule } from "../../rules/check-rule.ts";
import { DEFAULT_RULE, type RuleDescription } from "../../rules/description.ts";
import type { AuthorizationRule, EntityDescription } from "../descriptions.ts";
import { durationMs } from "../duration.ts";
import { isWholeGigabytes, partitionSizeMb, tierSizesMb } from "../entity-sizes.ts";
import { readAt } from "../fields.ts";
import { wrongLength } from "../names.ts";
import { entityPath, isJmsName } from "../paths.ts";
import type { Quotas } from "./quotas.ts";
import { QUOTAS } from "./table.ts";

type Rules = readonly AuthorizationRule[];

export function checkEntityQuotas(
  quotas: Quotas,
  next: EntityDescription,
  previous?: EntityDescription,
): void {
  if (quotas.plan.kind === "Relay") throw relayResourceErrors.notMessaging(quotas.plan.name ?? "");
  if (!previous && !isJmsName(next.name)) {
    checkName(quotas, next.kind === "subscription" ? "nameLength" : "pathLength", next.name);
  }
  checkEntitySettings(quotas, next, previous);
  checkKeys(quotas, keysOf(next), keysOf(previous), entityPath(next));
}

/** A raised quota allows a higher setting. A lowered one refuses none, and caps it instead. */
export function checkEntitySettings(
  quotas: Quotas,
  next: EntityDescription,
  previous?: EntityDescription,
): void {
  if (next.defaultMessageTimeToLive !== previous?.defaultMessageTimeToLive) {
    checkTimeToLive(quotas, durationMs(next.defaultMessageTimeToLive));
  }
  if (next.kind === "subscription" || previous?.kind === "subscription") return;
  if (next.maxSizeInMegabytes !== previous?.maxSizeInMegabytes) checkSize(quotas, partitionSizeMb(next));
}

/** `subject` is the entity that they belong to, if not the namespace. */
export function checkKeys(quotas: Quotas, next: Rules, previous: Rules, subject?: string): void {
  const known = new Set(previous.map(({ name }) => name));
  for (const [index, { name }] of next.entries()) {
    if (!known.has(name)) readAt(["authorizationRules", index], () => checkName(quotas, "nameLength", name));
  }
  if (next.length <= previous.length || quotas.gauges.authorizationRules.admits(next.length, subject)) return;
  const error = resourceErrors.tooManyAuthorizationRules(quotas.limits.authorizationRules);
  throw quotas.refusal("authorizationRules", { use: previous.length, wanted: next.length, subject }, error);
}

/** Also refuses a filter or an action that the rule engine cannot read. */
export function checkRuleQuotas(quotas: Quotas, rule: RuleDescription, previous?: RuleDescription): void {
  const { name, filter, action } = rule;
  if (!previous && name !== DEFAULT_RULE.name) checkName(quotas, "nameLength", name);
  checkPart("filter", () => {
    if (filter.kind === "sql") checkLength(quotas, "filter", filter.expression);
    parseRule({ name, filter });
  });
  if (!action) return;
  checkPart("action", () => {
    checkLength(quotas, "filter action", action.expression);
    const count = parseRule({ ...DEFAULT_RULE, action }).statements?.length ?? 0;
    if (quotas.gauges.actionExpressions.admits(count)) return;
    const error = ruleErrors.tooManyStatements(count, quotas.limits.actionExpressions);
    throw quotas.refusal("actionExpressions", count, error);
  });
}

function keysOf(entity: EntityDescription | undefined): Rules {
  return entity && entity.kind !== "subscription" ? entity.authorizationRules : [];
}

export function checkName(quotas: Quotas, quota: "pathLength" | "nameLength", name: string): void {
  if (quotas.gauges[quota].admits(name.length)) return;
  throw quotas.refusal(quota, name.length, wrongLength("name", name, quotas.limits[quota]));
}

function checkTimeToLive(quotas: Quotas, ttlMs: number): void {
  const { tier, name } = quotas.plan;
  if (ttlMs <= Math.max(QUOTAS.timeToLive.defaults[tier], quotas.limits.timeToLive)) return;
  throw quotas.refusal("timeToLive", ttlMs, resourceErrors.propertyOnBasic("defaultMessageTimeToLive", name));
}

function checkSize(quotas: Quotas, sizeMb: number): void {
  const sizesMb = tierSizesMb(quotas.plan.tier);
  if (sizesMb.includes(sizeMb)) return;
  const error = resourceErrors.invalidSize(sizeMb, sizesMb);
  if (!isWholeGigabytes(sizeMb)) throw error;
  const { limit, source } = quotas.limitOf("entitySize");
  const bytes = sizeMb * MIB;
  if (bytes > limit) throw quotas.refusal("entitySize", { use: bytes, isRequest: true }, error);
  if (source !== "custom") throw error;
}

function checkLength(quotas: Quotas, what: string, { length }: string): void {
  if (quotas.gauges.expressionLength.admits(length)) return;
  const error = ruleErrors.tooLong(what, length, quotas.limits.expressionLength);
  throw quotas.refusal("expressionLength", length, error);
}

function checkPart(property: "filter" | "action", check: () => void): void {
  try {
    check();
  } catch (error) {
    throw error instanceof BuswayError ? resourceErrors.invalidRule(property, error) : error;
  }
}

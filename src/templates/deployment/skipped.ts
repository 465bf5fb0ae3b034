/** The resources of a template that Busway passes over. */

import { parseBusUri } from "../../autoscale/setting/resource-uri.ts";
import { SETTING_TYPE } from "../../autoscale/setting/setting.ts";
import { templateErrors } from "../../errors/templates.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import { findKind, KINDS } from "../arm/kinds/table.ts";
import { evaluateMember, ifKnown } from "../language/evaluate.ts";
import type { Instance } from "../language/instance.ts";
import { member } from "../language/values.ts";

export interface Skipped {
  readonly type: string;
  readonly name: string;
  readonly reason: string;
}

const RESTRICTIONS: readonly (readonly [RegExp, string])[] = [
  [/(^Microsoft\.Authorization|\/providers)\/locks$/i, "A lock does not stop a change or a deletion."],
  [/\/roleAssignments$/i, "A role assignment grants nothing: roles come from the bearer token."],
  [/\/privateEndpoint(s|Connections)$/i, "Busway has no private endpoints. Use IP rules."],
  [/^Microsoft\.ServiceBus\/.*\/virtualNetworkRules$/i, "Busway knows no virtual networks. Use IP rules."],
  [/\/networkSecurityPerimeter/i, "Busway knows no security perimeters. Use IP rules."],
];

export function restrictionOf(type: string): string | undefined {
  return RESTRICTIONS.find(([pattern]) => pattern.test(type))?.[1];
}

/** Skipping a misspelt queue would pass for success. */
function checkSpelling(type: string): void {
  const serviceOf = (name: string) => name.replace(/^[^./]*\.|\/.*$/g, "");
  const lastOf = (name: string) => name.slice(name.lastIndexOf("/") + 1);
  const isNear = (written: string, known: string) =>
    Math.abs(written.length - known.length) <= 2 && closestChoice(written, [known]) !== undefined;
  const candidates = KINDS.map((kind) => kind.type).filter((known) => {
    return isNear(serviceOf(type), serviceOf(known)) && isNear(lastOf(type), lastOf(known));
  });
  const closest =
    candidates.find((known) => known.split("/").length === type.split("/").length) ?? candidates[0];
  if (closest) throw templateErrors.misspeltType(type, closest);
}

/** Reads the target alone, since the rest of a setting for a scale set may need what only Azure has. */
export function scalesAnotherService(resource: Instance): boolean {
  const properties = member(resource.declaration, "properties");
  const target =
    typeof properties === "string"
      ? member(resource.evaluated("properties"), "targetResourceUri")
      : evaluateMember(properties, "targetResourceUri", [...resource.path, "properties"], resource.frame);
  return typeof target === "string" && /\/providers\//i.test(target) && !parseBusUri(target);
}

/** Undefined for a resource that Busway deploys. */
export function skippedAs(resource: Instance): Skipped | undefined {
  const { type } = resource;
  const skipped = (reason: string) => ({ type, name: ifKnown(() => resource.name) ?? "(unknown)", reason });
  if (resource.is(SETTING_TYPE) && scalesAnotherService(resource))
    return skipped("It scales another service.");
  if (findKind(type)) return undefined;
  if (/^Microsoft\.Relay\/namespaces\/wcfRelays(\/|$)/i.test(type))
    return skipped("WCF Relay's protocol is closed. Use a hybrid connection.");
  checkSpelling(type);
  const isOurs = /^Microsoft\.(ServiceBus|Relay)\//i.test(type);
  return skipped(isOurs ? "Busway lacks this feature." : "It is not Service Bus.");
}

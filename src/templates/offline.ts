/** Reads resources out of a template with no server, and with only those parameters whose values matter. */

import { readSettingResource } from "../autoscale/setting/read-setting.ts";
import { targetNamespace } from "../autoscale/setting/resource-uri.ts";
import { SETTING_TYPE, type SettingResource } from "../autoscale/setting/setting.ts";
import type { BuswayError } from "../errors/busway-error.ts";
import { type InputPath, ResourceError } from "../errors/resources.ts";
import { languageErrors, placed } from "../errors/template-language.ts";
import type { NamespaceDescription, Tier } from "../resources/descriptions.ts";
import { TIERS } from "../resources/namespace.ts";
import { NAMESPACE_TYPE } from "./arm/kinds/kind.ts";
import { targetOf, withEvaluation } from "./deployment/session.ts";
import { scalesAnotherService } from "./deployment/skipped.ts";
import { Source, type TemplateInput } from "./deployment/source.ts";
import { ifKnown } from "./language/evaluate.ts";
import { DEPLOYMENT_TYPE, type Instance } from "./language/instance.ts";
import type { DeployedState, Run } from "./language/run.ts";
import { type JsonObject, member, sameText } from "./language/values.ts";

export { isTemplate, type TemplateInput } from "./deployment/source.ts";

export interface FoundSetting {
  /** Where a parameter was left out, a name or an address holds `<parameterName>`. */
  readonly resource: SettingResource;
  /** What `resource` was read from, with no defaults filled in. */
  readonly json: JsonObject;
  /** The target, if the template declares it too and its tier can be known. */
  readonly namespace?: Pick<NamespaceDescription, "name" | "tier">;
  /** False for a setting that scales something else, such as a scale set. */
  readonly isForServiceBus: boolean;
  /** The resource's place in the template. */
  readonly path: InputPath;
  /** Puts the file, the line and the path before a reason. `path` starts at the top of the resource. */
  at(path: InputPath, reason: string): BuswayError;
}

/** The properties that only name things, and so bear on no decision. */
const NAMING = /^(name|location|tags|notifications|(target|metric)Resource(Uri|Location))$/i;

type IsSpared = (key: string, value: unknown) => boolean;

const isSparedInJudging: IsSpared = (key) => NAMING.test(key);

/** A setting that is saved takes its name and its namespace from where it is saved. */
const isSparedInUse: IsSpared = (key, value) =>
  /^name$/i.test(key) ||
  (/ResourceUri$/i.test(key) && targetNamespace({ targetResourceUri: String(value) }) !== undefined);

/** Gives each resource to `take`. Nothing is deployed, so no resource has a state. */
export function visitOffline(
  input: TemplateInput,
  { needs, allowsMissingParameters }: { needs(type: string): boolean; allowsMissingParameters: boolean },
  take: (resource: Instance, source: Source) => void,
): void {
  const source = new Source(input);
  const unknown = (id: string) => {
    throw languageErrors.onlyInAzure(id.replace(/^.*\/providers\//i, ""));
  };
  const state: DeployedState = {
    needs: (type) => needs(type) || sameText(type, DEPLOYMENT_TYPE),
    deploy: (resource) => take(resource, source),
    get: unknown,
    listKeys: unknown,
  };
  const options = { state, nowMs: 0, seed: "", allowsMissingParameters };
  withEvaluation(source, targetOf(input.template.name), options, (evaluation) => evaluation.visitAll());
}

function checkNoStandIn(value: unknown, path: InputPath, run: Run, isSpared: IsSpared): void {
  const parameter = run.standInWithin(value);
  if (parameter !== undefined)
    throw new ResourceError(languageErrors.missingParameters([parameter]), { path });
  if (typeof value !== "object" || value === null) return;
  for (const [key, part] of Object.entries(value)) {
    if (isSpared(key, part)) continue;
    checkNoStandIn(part, [...path, Array.isArray(value) ? Number(key) : key], run, isSpared);
  }
}

/** A stand-in is no valid name, and no webhook's address. */
function withoutStandIns(body: JsonObject, run: Run): JsonObject {
  const isUnknown = (value: unknown) => run.standInWithin(JSON.stringify(value)) !== undefined;
  return JSON.parse(JSON.stringify(body), (key, value) => {
    if (/^name$/i.test(key) && isUnknown(value)) return undefined;
    return /^notifications$/i.test(key) && Array.isArray(value)
      ? value.filter((one) => !isUnknown(one))
      : value;
  });
}

function tierOf(namespace: Instance): Tier | undefined {
  const name = ifKnown(() => namespace.isWanted && member(namespace.evaluated("sku"), "name"));
  return TIERS.find((tier) => sameText(tier, String(name)));
}

/** Every autoscale setting that the template would deploy, inner deployments included. */
export function findAutoscaleSettings(input: TemplateInput, { isForUse = false } = {}): FoundSetting[] {
  const found: FoundSetting[] = [];
  const namespaces: NonNullable<FoundSetting["namespace"]>[] = [];
  const needs = (type: string) => sameText(type, SETTING_TYPE);
  visitOffline(input, { needs, allowsMissingParameters: true }, (instance, source) => {
    if (instance.is(NAMESPACE_TYPE)) {
      const [name, tier] = [ifKnown(() => instance.name), tierOf(instance)];
      if (name && tier) namespaces.push({ name, tier });
    }
    if (!needs(instance.type)) return;
    const { path, body, frame } = instance;
    const json = withoutStandIns(body, frame.names.run);
    const resource = placed(path, () => {
      checkNoStandIn(body, [], frame.names.run, isForUse ? isSparedInUse : isSparedInJudging);
      return readSettingResource(json);
    });
    found.push({
      resource,
      json,
      isForServiceBus: !scalesAnotherService(instance),
      path,
      at: (within, reason) => source.refusal(new ResourceError(reason, { path: [...path, ...within] })),
    });
  });
  return found.map((each) => {
    const target = targetNamespace(each.resource.setting) ?? "";
    return { ...each, namespace: namespaces.findLast(({ name }) => sameText(name, target)) };
  });
}

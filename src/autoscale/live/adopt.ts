/** Makes a setting a namespace's own. */

import { shown } from "../../errors/resources.ts";
import { readAt, readChoice } from "../../resources/fields.ts";
import { pathKey } from "../../resources/paths.ts";
import type { AutoscaleContext, NewSetting, SavedSetting } from "../contract.ts";
import { COOLDOWN_READINGS, type CooldownReading } from "../decision/decision.ts";
import { checkFit } from "../setting/fit.ts";
import { namespaceUri, parseBusUri, targetNamespace, withNamespace } from "../setting/resource-uri.ts";
import type { Setting, TextMap } from "../setting/setting.ts";

const DEFAULT_RESOURCE_GROUP = "busway";
const COOLDOWN_TAG = "busway.cooldown";

/** What the input leaves out is kept from the setting that it replaces. */
export function adopt(input: NewSetting, former: SavedSetting | undefined, context: AutoscaleContext) {
  const namespace = context.namespace();
  const warnings = readAt(["properties"], () => checkFit(input.setting, namespace));
  cooldownReadingOf(input.tags);

  const resourceGroup = input.resourceGroup ?? former?.resourceGroup ?? DEFAULT_RESOURCE_GROUP;
  const target = targetNamespace(input.setting) ?? namespace.name;
  let setting = input.setting;
  if (setting.targetResourceUri === undefined) {
    setting = { ...setting, targetResourceUri: namespaceUri(resourceGroup, namespace.name) };
  } else if (pathKey(target) !== pathKey(namespace.name)) {
    setting = retargeted(setting, target, namespace.name);
    warnings.push(
      `The setting was written for ${shown(target)}, and now names ${shown(namespace.name)} instead.`,
    );
  }
  const saved: SavedSetting = {
    name: input.name ?? former?.name ?? `${namespace.name}-autoscale`,
    resourceGroup,
    ...(input.location !== undefined && { location: input.location }),
    tags: input.tags,
    setting,
  };
  return { saved, warnings: [...warnings, ...lacksOf(setting, context)] };
}

export function cooldownReadingOf(tags: TextMap): CooldownReading {
  const [key, value] = Object.entries(tags).find(([name]) => name.toLowerCase() === COOLDOWN_TAG) ?? [];
  return key === undefined ? "next-rule" : readAt(["tags"], () => readChoice(key, value, COOLDOWN_READINGS));
}

function retargeted(setting: Setting, from: string, to: string): Setting {
  const moved = (uri: string) =>
    pathKey(parseBusUri(uri)?.namespaceName ?? "") === pathKey(from) ? withNamespace(uri, to) : uri;
  const profiles = setting.profiles.map((profile) => ({
    ...profile,
    rules: profile.rules.map(({ metricTrigger, scaleAction }) => ({
      metricTrigger: { ...metricTrigger, metricResourceUri: moved(metricTrigger.metricResourceUri) },
      scaleAction,
    })),
  }));
  return { ...setting, targetResourceUri: moved(setting.targetResourceUri ?? ""), profiles };
}

/** What the setting counts on and this server does not have. */
function lacksOf({ profiles, notifications }: Setting, { metricsOf, mail }: AutoscaleContext): string[] {
  const lacks = new Set<string>();
  for (const { metricTrigger } of profiles.flatMap(({ rules }) => rules)) {
    const name = parseBusUri(metricTrigger.metricResourceUri)?.namespaceName;
    if (name === undefined || metricsOf(name)) continue;
    lacks.add(
      `A rule reads the namespace ${shown(name)}, which is not here. It has no data, which blocks scale-in.`,
    );
  }
  for (const email of notifications.flatMap(({ email }) => email ?? [])) {
    if (email.sendToSubscriptionAdministrator && !mail?.administrators.length) {
      lacks.add("The setting mails the administrators, but the server has no --admin-email.");
    }
    if (email.sendToSubscriptionCoAdministrators && !mail?.coAdministrators.length) {
      lacks.add("The setting mails the co-administrators, but the server has no --co-admin-email.");
    }
    if (email.customEmails.length > 0 && !mail)
      lacks.add("The setting sends mail, but the server has no --smtp-url.");
  }
  return [...lacks];
}

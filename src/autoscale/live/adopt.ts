/** Makes a setting a namespace's own. */

import { autoscaleErrors } from "../../errors/autoscale.ts";
import { shown } from "../../errors/resources.ts";
import { readAt } from "../../resources/fields.ts";
import { pathKey } from "../../resources/paths.ts";
import { groupOf } from "../../resources/placement.ts";
import type { AutoscaleContext, NewSetting, SavedSetting } from "../contract.ts";
import { checkFit } from "../setting/fit.ts";
import { namespaceUri, parseBusUri, targetNamespace, withNamespace } from "../setting/resource-uri.ts";
import type { Setting } from "../setting/setting.ts";

/** What the input leaves out is kept from the setting that it replaces. */
export function adopt(input: NewSetting, former: SavedSetting | undefined, context: AutoscaleContext) {
  const namespace = context.namespace();
  const warnings = readAt(["properties"], () => checkFit(input.setting, namespace));
  const target = targetNamespace(input.setting) ?? namespace.name;
  const isMoved = pathKey(target) !== pathKey(namespace.name);
  let setting = { targetResourceUri: namespaceUri(namespace), ...input.setting };
  if (isMoved) {
    setting = retargeted(setting, target, namespaceUri(namespace));
    warnings.push(
      `The setting was written for ${shown(target)}, and now names ${shown(namespace.name)} instead.`,
    );
  }

  // A name belongs to the setting of one namespace, so a copy needs another.
  const name = (isMoved ? undefined : input.name) ?? former?.name ?? `${namespace.name}-autoscale`;
  const resourceGroup = input.resourceGroup ?? former?.resourceGroup ?? groupOf(namespace);
  const holder = context.holderOf(resourceGroup, name) ?? namespace.name;
  if (holder !== namespace.name) throw autoscaleErrors.nameTaken(name, holder);

  const saved: SavedSetting = {
    name,
    resourceGroup,
    ...(input.location !== undefined && { location: input.location }),
    tags: input.tags,
    setting,
  };
  return { saved, warnings: [...warnings, ...lacksOf(setting, context)] };
}

function retargeted(setting: Setting, from: string, targetResourceUri: string) {
  const moved = (uri: string) =>
    pathKey(parseBusUri(uri)?.namespaceName ?? "") === pathKey(from)
      ? withNamespace(uri, targetResourceUri)
      : uri;
  const profiles = setting.profiles.map((profile) => ({
    ...profile,
    rules: profile.rules.map(({ metricTrigger, scaleAction }) => ({
      metricTrigger: { ...metricTrigger, metricResourceUri: moved(metricTrigger.metricResourceUri) },
      scaleAction,
    })),
  }));
  return { ...setting, targetResourceUri, profiles };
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

/** Makes a setting a namespace's own. */

import { autoscaleErrors } from "../../errors/autoscale.ts";
import { shown } from "../../errors/resources.ts";
import { readAt } from "../../resources/fields.ts";
import { pathKey } from "../../resources/paths.ts";
import { groupOf } from "../../resources/placement.ts";
import type { AutoscaleContext, NewSetting, SavedSetting } from "../contract.ts";
import { checkFit } from "../setting/fit.ts";
import { lacksOf } from "../setting/lacks.ts";
import { namespaceUri, parseBusUri, targetNamespace, withNamespace } from "../setting/resource-uri.ts";
import { type Setting, usualSettingName } from "../setting/setting.ts";

/** What the input leaves out is kept from the setting that it replaces. */
export async function adopt(input: NewSetting, former: SavedSetting | undefined, context: AutoscaleContext) {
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
  const name = (isMoved ? undefined : input.name) ?? former?.name ?? usualSettingName(namespace.name);
  const resourceGroup = input.resourceGroup ?? former?.resourceGroup ?? groupOf(namespace);
  const holder = (await context.holderOf(resourceGroup, name)) ?? namespace.name;
  if (holder !== namespace.name) throw autoscaleErrors.nameTaken(name, holder);

  const saved: SavedSetting = {
    name,
    resourceGroup,
    ...(input.location !== undefined && { location: input.location }),
    tags: input.tags,
    setting,
  };
  const hasNamespace = (other: string) => context.metricsOf(other) !== undefined;
  return { saved, warnings: [...warnings, ...lacksOf(setting, { hasNamespace, mail: context.mail })] };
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

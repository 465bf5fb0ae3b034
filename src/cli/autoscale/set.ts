/** Saves a setting: `busway autoscale set`, and `busway deploy` of a setting alone. */

import type { AutoscaleView } from "../../api/host/autoscale-routes.ts";
import { namespaceUri, targetNamespace } from "../../autoscale/setting/resource-uri.ts";
import { type SettingResource, usualSettingName } from "../../autoscale/setting/setting.ts";
import { writeSettingResource } from "../../autoscale/setting/write-setting.ts";
import { autoscaleErrors } from "../../errors/autoscale.ts";
import { commandErrors } from "../../errors/host.ts";
import { pathKey } from "../../resources/paths.ts";
import { literal } from "../../templates/export/writing.ts";
import type { Client } from "../client.ts";
import { namespacePath } from "../commands/support.ts";
import { readSettingFiles, type SettingInFile, type TemplateFlags } from "./setting-file.ts";

interface Flags extends TemplateFlags {
  readonly namespace?: string;
  readonly min?: string;
  readonly max?: string;
  readonly default?: string;
  readonly adaptive?: boolean;
}

export async function setSetting(
  client: Client,
  file: string | undefined,
  flags: Flags,
): Promise<AutoscaleView> {
  const hasBounds = (flags.min ?? flags.max ?? flags.default ?? flags.adaptive) !== undefined;
  if (file === undefined ? flags.max === undefined : hasBounds) {
    throw commandErrors.usage("Give either a file, or --max with perhaps --min, --default and --adaptive.");
  }
  if (file === undefined) {
    const bounds = {
      minimum: flags.min,
      maximum: flags.max,
      default: flags.default,
      adaptive: flags.adaptive,
    };
    return client.call("PUT", `${namespacePath(flags.namespace)}/autoscale/advised`, bounds);
  }

  const resource = await chooseSetting(file, flags);
  const target = targetOf(resource);
  const path = `${namespacePath(flags.namespace ?? target)}/autoscale`;
  return client.call<AutoscaleView>("PUT", path, writeSettingResource(resource)).catch((error) => {
    const isTargetAbsent = flags.namespace === undefined && target !== undefined && error.kind === "notFound";
    throw isTargetAbsent ? autoscaleErrors.absentTarget(target) : error;
  });
}

/** A template that declares the setting alone. What the file leaves out is as for `autoscale set`. */
export async function settingDeployment(client: Client, file: string) {
  const resource = await chooseSetting(file, {});
  const namespaceName =
    targetOf(resource) ?? (await client.call<{ name: string }>("GET", namespacePath())).name;
  const former = await client
    .call<AutoscaleView>("GET", `${namespacePath(namespaceName)}/autoscale`)
    .catch((error) => (error.kind === "notFound" ? undefined : Promise.reject(error)));
  const declaration = writeSettingResource({
    ...resource,
    name: resource.name ?? former?.resource.name ?? usualSettingName(namespaceName),
    setting: { targetResourceUri: namespaceUri({ name: namespaceName }), ...resource.setting },
  });
  const template = { name: file, content: { resources: [literal(declaration)] } };
  return { template, resourceGroup: former?.resourceGroup };
}

/** Undefined if it names none, as when a template's parameter is left out. */
function targetOf({ setting }: SettingResource): string | undefined {
  const target = targetNamespace(setting);
  return target?.includes("<") ? undefined : target;
}

/** The server checks it again. Here a refusal can name the line. */
async function chooseSetting(file: string, flags: Flags): Promise<SettingResource> {
  const all = await readSettingFiles([file], { ...flags, isForUse: true });
  const isMeant = ({ resource }: SettingInFile) =>
    all.length === 1 || pathKey(targetOf(resource) ?? "") === pathKey(flags.namespace ?? "");
  const [chosen, other] = all.filter(isMeant);
  if (!chosen || other) throw autoscaleErrors.severalSettings(file, all.length);
  return chosen.resource;
}

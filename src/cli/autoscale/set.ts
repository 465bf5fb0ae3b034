/** `busway autoscale set`. */

import type { AutoscaleView } from "../../api/host/autoscale-routes.ts";
import type { NamespaceView } from "../../api/host/namespace-view.ts";
import { advisedSetting } from "../../autoscale/setting/advised.ts";
import { checkFit } from "../../autoscale/setting/fit.ts";
import { readSettingResource } from "../../autoscale/setting/read-setting.ts";
import { namespaceUri, targetNamespace } from "../../autoscale/setting/resource-uri.ts";
import type { SettingResource } from "../../autoscale/setting/setting.ts";
import { writeSettingResource } from "../../autoscale/setting/write-setting.ts";
import { autoscaleErrors } from "../../errors/autoscale.ts";
import { BuswayError } from "../../errors/busway-error.ts";
import { configFileErrors } from "../../errors/config-file.ts";
import { commandErrors } from "../../errors/host.ts";
import { ResourceError } from "../../errors/resources.ts";
import { isObject, readChoice } from "../../resources/fields.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { pathInFile } from "../../templates/emulator-config.ts";
import { readJsonFile } from "../../templates/json-file.ts";
import type { Client } from "../client.ts";
import { namespacePath } from "../commands/support.ts";

interface Flags {
  readonly namespace?: string;
  readonly min?: string;
  readonly max?: string;
  readonly default?: string;
}

export async function setSetting(
  client: Client,
  file: string | undefined,
  flags: Flags,
): Promise<AutoscaleView> {
  const hasBounds = (flags.min ?? flags.max ?? flags.default) !== undefined;
  if (file === undefined ? flags.max === undefined : hasBounds) {
    throw commandErrors.usage("Give either a file, or --max with perhaps --min and --default.");
  }
  const resource = file === undefined ? await advisedResource(client, flags) : await readSettingFile(file);
  const target = targetNamespace(resource.setting);
  const path = `${namespacePath(flags.namespace ?? target)}/autoscale`;
  return client.call<AutoscaleView>("PUT", path, writeSettingResource(resource)).catch((error) => {
    const isTargetAbsent = flags.namespace === undefined && target !== undefined && error.kind === "notFound";
    throw isTargetAbsent ? autoscaleErrors.absentTarget(target) : error;
  });
}

/** The server checks it again. Here a refusal can name the line. */
async function readSettingFile(path: string): Promise<SettingResource> {
  const { value, locate } = await readJsonFile(path);
  try {
    if (isObject(value) && Object.keys(value).some((key) => /^resources$/i.test(key))) {
      throw autoscaleErrors.templateGiven();
    }
    const resource = readSettingResource(value);
    checkFit(resource.setting, { name: "", tier: "Premium" });
    return resource;
  } catch (error) {
    if (!(error instanceof ResourceError)) throw error;
    throw configFileErrors.at(path, error.reason, locate(pathInFile(value, error.path)));
  }
}

/** Only the profiles are new: a setting that is there keeps its notifications and tags. */
async function advisedResource(client: Client, flags: Flags): Promise<SettingResource> {
  const size = (flag: string, text: unknown) => Number(readChoice(flag, text, MESSAGING_UNITS.map(String)));
  const minimum = size("min", flags.min ?? "1");
  const capacity = {
    minimum,
    maximum: size("max", flags.max),
    default: size("default", flags.default ?? `${minimum}`),
  };

  const path = namespacePath(flags.namespace);
  const { name } = await client.call<NamespaceView>("GET", path);
  const current = await client.call<AutoscaleView>("GET", `${path}/autoscale`).catch((error) => {
    if (!(error instanceof BuswayError && error.kind === "notFound")) throw error;
  });
  const kept = current && readSettingResource(current.resource);
  const advised = advisedSetting(namespaceUri(current?.resourceGroup ?? "busway", name), capacity);
  return { tags: {}, ...kept, setting: { ...advised, notifications: kept?.setting.notifications ?? [] } };
}

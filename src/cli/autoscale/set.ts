/** `busway autoscale set`. */

import type { AutoscaleView } from "../../api/host/autoscale-routes.ts";
import { checkFit } from "../../autoscale/setting/fit.ts";
import { readSettingResource } from "../../autoscale/setting/read-setting.ts";
import { targetNamespace } from "../../autoscale/setting/resource-uri.ts";
import type { SettingResource } from "../../autoscale/setting/setting.ts";
import { writeSettingResource } from "../../autoscale/setting/write-setting.ts";
import { autoscaleErrors } from "../../errors/autoscale.ts";
import { configFileErrors } from "../../errors/config-file.ts";
import { commandErrors } from "../../errors/host.ts";
import { ResourceError } from "../../errors/resources.ts";
import { isObject } from "../../resources/fields.ts";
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
  if (file === undefined) {
    const bounds = { minimum: flags.min, maximum: flags.max, default: flags.default };
    return client.call("PUT", `${namespacePath(flags.namespace)}/autoscale/advised`, bounds);
  }

  const resource = await readSettingFile(file);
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

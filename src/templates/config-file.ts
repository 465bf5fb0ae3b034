/** Reads the file that `--config` names. */

import { configFileErrors } from "../errors/config-file.ts";
import { ResourceError } from "../errors/resources.ts";
import type { Tier } from "../resources/descriptions.ts";
import { isObject } from "../resources/fields.ts";
import { DEFAULT_TIER } from "../resources/namespace.ts";
import { type DeclaredNamespace, pathInFile, readEmulatorConfig } from "./emulator-config.ts";
import { readJsonFile } from "./json-file.ts";

export type { DeclaredNamespace };

function isArmTemplate(value: unknown): boolean {
  return isObject(value) && Object.keys(value).some((key) => /^(contentVersion|resources)$/i.test(key));
}

/**
 * The file's namespaces, in order, with their entities validated for `tier`. There is at least one.
 * A refusal is one line that begins with `file:line:column`.
 */
export async function readConfigFile(path: string, tier: Tier = DEFAULT_TIER): Promise<DeclaredNamespace[]> {
  if (/\.bicep$/i.test(path)) throw configFileErrors.at(path, configFileErrors.armTemplate().reason);
  const file = await readJsonFile(path);
  try {
    if (isArmTemplate(file.value)) throw configFileErrors.armTemplate();
    return readEmulatorConfig(file.value, tier);
  } catch (error) {
    if (!(error instanceof ResourceError)) throw error;
    throw configFileErrors.at(path, error.reason, file.locate(pathInFile(file.value, error.path)));
  }
}

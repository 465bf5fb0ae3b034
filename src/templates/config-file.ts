/** Reads the file that `--config` names. */

import { configFileErrors } from "../errors/config-file.ts";
import { ResourceError } from "../errors/resources.ts";
import type { Tier } from "../resources/descriptions.ts";
import { DEFAULT_TIER } from "../resources/namespace.ts";
import type { Document } from "./deployment/source.ts";
import { type DeclaredNamespace, pathInFile, readEmulatorConfig } from "./emulator-config.ts";
import { readDocument } from "./files.ts";
import { parseJson } from "./json-file.ts";

export type { DeclaredNamespace };

/** Told from the text, since a template may have what JSON refuses. */
function isArmTemplate(text: string): boolean {
  return /"(contentVersion|resources)"\s*:/i.test(text) && !/^[^{]*\{[^{]*"UserConfig"\s*:/i.test(text);
}

/**
 * A template, or else the namespaces of a `Config.json`, in order, with their entities validated for `tier`.
 * There is at least one. A refusal is one line that begins with `file:line:column`.
 */
export async function readConfigFile(
  path: string,
  tier: Tier = DEFAULT_TIER,
  isEmulator = false,
): Promise<DeclaredNamespace[] | Document> {
  return readConfig(await readDocument(path), tier, isEmulator);
}

export function readConfig(
  document: Document,
  tier: Tier,
  isEmulator: boolean,
): DeclaredNamespace[] | Document {
  const { name: path } = document;
  const text = String(document.content);
  if (isArmTemplate(text)) return document;

  const file = parseJson(path, text);
  try {
    return readEmulatorConfig(file.value, tier, isEmulator);
  } catch (error) {
    if (!(error instanceof ResourceError)) throw error;
    throw configFileErrors.at(path, error.reason, file.locate(pathInFile(file.value, error.path)));
  }
}

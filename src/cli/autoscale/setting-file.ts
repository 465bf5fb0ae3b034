/** The autoscale settings in a file: one alone, a list as `az` prints it, or those in a template. */

import { checkFit } from "../../autoscale/setting/fit.ts";
import { readSettingResource } from "../../autoscale/setting/read-setting.ts";
import { targetNamespace } from "../../autoscale/setting/resource-uri.ts";
import type { SettingResource } from "../../autoscale/setting/setting.ts";
import { configFileErrors, type Position } from "../../errors/config-file.ts";
import type { InputPath } from "../../errors/resources.ts";
import { ResourceError } from "../../errors/resources.ts";
import { simulationErrors } from "../../errors/simulation.ts";
import { isTemplate } from "../../templates/deployment/source.ts";
import { pathInFile } from "../../templates/emulator-config.ts";
import { readTemplateFiles } from "../../templates/files.ts";
import { parseJson } from "../../templates/json-file.ts";
import { member } from "../../templates/language/values.ts";
import type { FoundSetting } from "../../templates/offline.ts";
import { readPairs } from "../commands/flags.ts";

export interface TemplateFlags {
  readonly parameters?: string;
  readonly param?: readonly string[];
  /** The setting is to be saved, so none of it may go without its parameter. */
  readonly isForUse?: boolean;
}

export interface Draft {
  /** As it is written, or as a template evaluates it. */
  readonly json: unknown;
  readonly namespace?: FoundSetting["namespace"];
  /** The path starts inside the resource's `properties`. */
  locate(path: InputPath): Position | undefined;
}

export interface SettingInFile {
  readonly file: string;
  readonly resource: SettingResource;
}

/** Reading the file, which may fail, is apart from finding its settings, which may too. */
export async function openSettingFile(file: string, flags: TemplateFlags): Promise<() => Promise<Draft[]>> {
  const { template, parameters } = await readTemplateFiles(file, flags.parameters);
  const { value, locate } = parseJson(file, template.content as string, { hasMultilineText: true });
  const draft = (json: unknown, at: InputPath): Draft => ({
    json,
    locate: (path) => (template.isGenerated ? undefined : locate(pathInFile(value, [...at, ...path]))),
  });

  if (!isTemplate(value)) {
    const list = Array.isArray(value) ? value : member(value, "value");
    const listPath = Array.isArray(value) ? [] : ["value"];
    if (!Array.isArray(list)) return async () => [draft(value, [])];
    return async () =>
      forServiceBus(
        file,
        list.map((json, index) => draft(json, [...listPath, index])),
      );
  }

  const values = readPairs("--param", flags.param);
  return async () => {
    const { findAutoscaleSettings } = await import("../../templates/offline.ts");
    const found = findAutoscaleSettings({ template, parameters, values }, flags);
    return forServiceBus(
      file,
      found.map(({ json, path, namespace }) => ({ ...draft(json, path), namespace })),
    );
  };
}

/** Every setting in the files. One that is not valid, or not for a namespace, is refused with its place. */
export async function readSettingFiles(
  files: readonly string[],
  flags: TemplateFlags,
): Promise<SettingInFile[]> {
  const settings: SettingInFile[] = [];
  for (const file of files) {
    const findDrafts = await openSettingFile(file, flags);
    for (const draft of await findDrafts()) settings.push({ file, resource: readDraft(file, draft, flags) });
  }
  return settings;
}

function readDraft(file: string, { json, locate }: Draft, { isForUse }: TemplateFlags): SettingResource {
  if (isForOther(json)) throw simulationErrors.otherTarget(file);
  try {
    const resource = readSettingResource(json);
    if (isForUse) checkFit(resource.setting, { name: "", tier: "Premium" });
    return resource;
  } catch (error) {
    throw error instanceof ResourceError
      ? configFileErrors.at(file, error.reason, locate(error.path))
      : error;
  }
}

/** Settings for other services are passed over, unless there is no other kind. */
function forServiceBus(file: string, drafts: Draft[]): Draft[] {
  if (drafts.length === 0) throw simulationErrors.noSetting(file);
  const kept = drafts.filter(({ json }) => !isForOther(json));
  return kept.length > 0 ? kept : drafts;
}

function isForOther(json: unknown): boolean {
  const targetResourceUri = member(member(json, "properties") ?? json, "targetResourceUri");
  return typeof targetResourceUri === "string" && !targetNamespace({ targetResourceUri });
}

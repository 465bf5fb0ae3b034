/** Reads a template or its parameters from disk, through Bicep if it is written in that. */

import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { templateErrors } from "../errors/templates.ts";
import type { Document, TemplateInput } from "./deployment/source.ts";
import { readTextFile } from "./json-file.ts";

const BICEP_MS_MAX = 120_000;
const BICEP_OUTPUT_BYTES_MAX = 16 * 2 ** 20;

const isBicep = (file: string) => /\.bicep$/i.test(file);
const isBicepParameters = (file: string) => /\.bicepparam$/i.test(file);

type TemplateFiles = Pick<TemplateInput, "template" | "parameters">;

/** Modules from a registry must be restored beforehand, so that reading a file never reaches the network. */
async function runBicep(command: "build" | "build-params", file: string): Promise<string> {
  const options = { timeout: BICEP_MS_MAX, maxBuffer: BICEP_OUTPUT_BYTES_MAX };
  const args = [command, resolve(file), "--stdout", "--no-restore"];
  const { stdout } = await promisify(execFile)("bicep", args, options).catch((error) => {
    if (error.code === "ENOENT") throw templateErrors.noBicep(file);
    const lines = String(error.stderr || error.message).split(/\r?\n/);
    const errors = lines.filter((line) => /: Error /.test(line));
    throw templateErrors.bicepFailed(file, (errors.length > 0 ? errors : lines).slice(0, 5).join(" ").trim());
  });
  return stdout;
}

async function compileParameters(file: string): Promise<Required<TemplateFiles>> {
  const { parametersJson, templateJson } = JSON.parse(await runBicep("build-params", file));
  const generated = (content: unknown) => ({ name: file, content, isGenerated: true });
  return { template: generated(templateJson), parameters: generated(parametersJson) };
}

export async function readDocument(file: string): Promise<Document> {
  // Also for Bicep, so that a missing file is refused in the same words.
  const text = await readTextFile(file);
  if (isBicep(file)) return { name: file, content: await runBicep("build", file), isGenerated: true };
  return isBicepParameters(file) ? (await compileParameters(file)).parameters : { name: file, content: text };
}

/** A `.bicepparam` file names its template, so it is enough alone. */
export async function readTemplateFiles(file: string, parametersFile?: string): Promise<TemplateFiles> {
  if (isBicepParameters(file) && parametersFile === undefined) return compileParameters(file);
  return {
    template: await readDocument(file),
    parameters: parametersFile === undefined ? undefined : await readDocument(parametersFile),
  };
}

/** The parts of a template, and the checks that need no value. */

import { type InputPath, resourceErrors } from "../../errors/resources.ts";
import { languageErrors, placed } from "../../errors/template-language.ts";
import { isObject, Shape } from "../../resources/fields.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import { isExpression } from "./expression.ts";
import { LIMITS } from "./limits.ts";
import type { Run } from "./run.ts";
import { type JsonObject, member, sameText } from "./values.ts";

const TEMPLATE = new Shape("a template", [
  "$schema",
  "contentVersion",
  "languageVersion",
  "apiProfile",
  "metadata",
  "definitions",
  "parameters",
  "variables",
  "functions",
  "resources",
  "outputs",
  "imports",
  "extensions",
]);

export function readTemplate(value: unknown, path: InputPath): JsonObject {
  return placed(path, () => {
    const fields = TEMPLATE.read(value);
    const resources = TEMPLATE.required(fields, "resources");
    if (typeof resources !== "object") throw resourceErrors.notAList("resources", resources);
    return fields;
  });
}

type Section = "parameters" | "variables" | "outputs";

export function entriesOf(template: JsonObject, section: Section, path: InputPath): [string, unknown][] {
  return placed([...path, section], () => {
    const value = member(template, section) ?? {};
    if (!isObject(value)) throw resourceErrors.notAnObject(`the ${section}`, value);
    const entries = Object.entries(value);
    if (entries.length <= LIMITS[section]) return entries;
    throw languageErrors.overLimit(section, LIMITS[section], "Gather them in objects.");
  });
}

/** Parameters or variables, each computed when it is first used. */
export class NamedValues {
  readonly #what: string;
  readonly #byName = new Map<string, { name: string; value: () => unknown }>();

  constructor(what: string) {
    this.#what = what;
  }

  add(name: string, value: () => unknown): void {
    if (this.#byName.has(name.toLowerCase())) throw resourceErrors.repeatedProperty(name);
    this.#byName.set(name.toLowerCase(), { name, value });
  }

  get names(): string[] {
    return [...this.#byName.values()].map(({ name }) => name);
  }

  get(name: string): unknown {
    const entry = this.#byName.get(name.toLowerCase());
    if (!entry) throw languageErrors.undeclared(this.#what, name, closestChoice(name, this.names));
    return entry.value();
  }
}

const PROSE = ["metadata", "comments", "allowedValues"];

/** Finds a malformed expression even where nothing evaluates it, as in a branch that is not taken. */
export function checkSyntax(value: unknown, path: InputPath, run: Run): void {
  if (typeof value === "string" && isExpression(value)) placed(path, () => run.parse(value));
  if (typeof value !== "object" || value === null) return;
  for (const [key, part] of Object.entries(value)) {
    if (PROSE.some((name) => sameText(name, key))) continue;
    checkSyntax(part, [...path, Array.isArray(value) ? Number(key) : key], run);
  }
}

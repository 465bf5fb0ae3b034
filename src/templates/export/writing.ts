/** Writes values, names and ids as a template has them. */

import { DEFAULT_LOCATION } from "../../resources/placement.ts";
import type { ResourceRef } from "../arm/resource-id.ts";
import { escaped } from "../language/expression.ts";
import type { JsonObject } from "../language/values.ts";

export const quoted = (text: string) => `'${text.replaceAll("'", "''")}'`;

function literalValue(value: unknown): unknown {
  if (typeof value === "string") return escaped(value);
  if (typeof value !== "object" || value === null) return value;
  return Array.isArray(value) ? value.map(literalValue) : literal(value as JsonObject);
}

/** Users' text stays text, however much it looks like an expression. */
export function literal(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, part]) => [escaped(key), literalValue(part)]));
}

/** Azure has no region of our default's name. */
export function writeLocation(location: string | undefined): string | undefined {
  return location === DEFAULT_LOCATION ? "[resourceGroup().location]" : location && escaped(location);
}

/** Writes what lies in one namespace, whose name is an expression. */
export class NameWriter {
  readonly #namespace: string;

  constructor(namespaceExpression: string) {
    this.#namespace = namespaceExpression;
  }

  name({ names: [, ...below] }: ResourceRef): string {
    if (below.length === 0) return `[${this.#namespace}]`;
    return `[concat(${this.#namespace}, ${quoted(`/${below.join("/")}`)})]`;
  }

  /** `suffix` is text to follow the id. */
  id({ type, names: [, ...below] }: ResourceRef, suffix = ""): string {
    const id = `resourceId(${[quoted(type), this.#namespace, ...below.map(quoted)].join(", ")})`;
    return suffix === "" ? `[${id}]` : `[concat(${id}, ${quoted(suffix)})]`;
  }
}

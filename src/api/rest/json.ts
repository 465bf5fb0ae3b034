/** The JSON of the REST API. It is read as a tree of source text, so that a 64-bit integer keeps its digits. */

import { type Node, parseTree } from "jsonc-parser";
import { restErrors } from "../../errors/http.ts";
import { excessOf } from "../../resources/json-bounds.ts";

/** The tree's parser goes on after a fault, and keeps a record of each. */
function isJson(source: string): boolean {
  try {
    JSON.parse(source);
    return true;
  } catch {
    return false;
  }
}

export class Json {
  readonly #node: Node;
  readonly #source: string;

  private constructor(node: Node, source: string) {
    this.#node = node;
    this.#source = source;
  }

  static parse(source: string, what: string): Json {
    const excess = excessOf(source);
    if (excess) throw restErrors.jsonExcess(what, excess);
    const node = isJson(source) ? parseTree(source) : undefined;
    if (!node) throw restErrors.notJson(what);
    return new Json(node, source);
  }

  get type(): Node["type"] {
    return this.#node.type;
  }

  /** A string's value, or anything else as it was written. */
  get text(): string {
    const { type, value, offset, length } = this.#node;
    return type === "string" ? value : this.#source.slice(offset, offset + length);
  }

  items(): Json[] {
    return (this.#node.children ?? []).map((child) => new Json(child, this.#source));
  }

  /** `name` is what to call this value if it is not an object. */
  fields(name: string): Map<string, Json> {
    if (this.type !== "object") throw restErrors.invalidField(name, "a JSON object");
    const fields = new Map<string, Json>();
    for (const property of this.items()) {
      const [key, value] = property.items();
      if (key && value) fields.set(key.text, value);
    }
    return fields;
  }
}

/** Takes each value as JSON already, and leaves out the undefined ones. */
export function jsonObject(fields: Iterable<readonly [name: string, json: string | undefined]>): string {
  const members = [...fields].flatMap(([name, json]) => {
    return json === undefined ? [] : `${JSON.stringify(name)}:${json}`;
  });
  return `{${members.join(",")}}`;
}

/** A header holds printable ASCII, so everything else in its JSON is escaped. */
export function asciiJson(json: string): string {
  return json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** The JSON of the REST API. It is read as a tree of source text, so that a 64-bit integer keeps its digits. */

import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { restErrors } from "../../errors/http.ts";

export class Json {
  readonly #node: Node;
  readonly #source: string;

  private constructor(node: Node, source: string) {
    this.#node = node;
    this.#source = source;
  }

  static parse(source: string, what: string): Json {
    const errors: ParseError[] = [];
    try {
      const node = parseTree(source, errors, { disallowComments: true });
      if (node && errors.length === 0) return new Json(node, source);
    } catch (error) {
      // The parser recurses, so it runs out of stack on absurd nesting.
      if (!(error instanceof RangeError)) throw error;
    }
    throw restErrors.notJson(what);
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

/** What all the templates of one deployment share while they are evaluated. */

import { languageErrors } from "../../errors/template-language.ts";
import { type Expression, parseExpression } from "./expression.ts";
import type { Instance } from "./instance.ts";
import { Budget } from "./limits.ts";
import type { JsonObject } from "./values.ts";

/** The resources that exist, or will once those evaluated so far are deployed. */
export interface DeployedState {
  /** Whether resources of this type are of use. Of the others, what cannot be known is passed over. */
  needs(type: string): boolean;
  /** Takes a resource of any type, after those that it depends on. */
  deploy(resource: Instance): void;
  /** The whole resource. Throws an `UnknownValue` for a type that only Azure has. */
  get(id: string): JsonObject;
  listKeys(id: string): JsonObject;
}

export interface RunOptions {
  readonly state: DeployedState;
  readonly nowMs: number;
  /** With the same seed `newGuid()` gives the same values, so that a template can be evaluated twice. */
  readonly seed: string;
  /** Text that is left out becomes `<name>`, and is refused only where its value decides something. */
  readonly allowsMissingParameters?: boolean;
}

const HIDDEN_LENGTH_MIN = 4;
/** Refusals shorten a long value, but show at least this much of it. */
const SHOWN_LENGTH = 80;

/** What templates commonly make of a secret. */
function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const encoded = [encodeURIComponent(bytes.toString()), bytes.toString("base64")];
  return [secret, secret.toLowerCase(), secret.toUpperCase(), ...encoded];
}

export class Run {
  readonly options: RunOptions;
  readonly budget = new Budget();
  readonly warnings = new Set<string>();
  /** Rises whenever a key or a secure parameter is read, or something that was made from one. */
  secretReads = 0;
  readonly #secrets = new Set<string>();
  readonly #standIns = new Set<string>();
  readonly #expressions = new Map<string, Expression>();

  constructor(options: RunOptions) {
    this.options = options;
  }

  parse(text: string): Expression {
    const expression = this.#expressions.get(text) ?? parseExpression(text);
    this.#expressions.set(text, expression);
    return expression;
  }

  /** Computes on first use, once. `what` names the value if it turns out to need itself. */
  lazy<Value>(what: string, compute: () => Value): () => Value {
    let result: { value: Value; isSecret: boolean } | undefined;
    let isComputing = false;
    return () => {
      if (isComputing) throw languageErrors.circular(what);
      if (result?.isSecret) this.secretReads++;
      if (result) return result.value;
      isComputing = true;
      try {
        result = this.watchingSecrets(compute);
        return result.value;
      } finally {
        isComputing = false;
      }
    };
  }

  watchingSecrets<Value>(compute: () => Value): { value: Value; isSecret: boolean } {
    const readsBefore = this.secretReads;
    const value = compute();
    return { value, isSecret: this.secretReads > readsBefore };
  }

  noteSecret(value: unknown): void {
    this.secretReads++;
    if (typeof value === "string" && value.length >= HIDDEN_LENGTH_MIN) this.#secrets.add(value);
    if (typeof value !== "object" || value === null) return;
    for (const part of Object.values(value)) this.noteSecret(part);
  }

  withoutSecrets(text: string): string {
    let hidden = text;
    for (const secret of this.#secrets) {
      for (const form of formsOf(secret))
        hidden = hidden.replaceAll(form, "***").replaceAll(form.slice(0, SHOWN_LENGTH), "***");
    }
    return hidden;
  }

  standInFor(parameter: string): string {
    this.#standIns.add(parameter);
    return `<${parameter}>`;
  }

  /** The parameter whose stand-in the value holds, if any. */
  standInWithin(value: unknown): string | undefined {
    if (this.#standIns.size === 0 || typeof value !== "string") return undefined;
    const text = value.toLowerCase();
    return [...this.#standIns].find((name) => text.includes(`<${name.toLowerCase()}>`));
  }
}

/** Checks a value against the type that a parameter or an output declares. */

import { type InputPath, oneOf, shown } from "../../errors/resources.ts";
import { languageErrors } from "../../errors/template-language.ts";
import { isObject, readChoice } from "../../resources/fields.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import { parseJson } from "../json-file.ts";
import type { Budget } from "./limits.ts";
import { described, fingerprint, isInteger, type JsonObject, member, narrowed, toText } from "./values.ts";

const TYPES = {
  String: { expected: "text", fits: (value: unknown) => typeof value === "string" },
  SecureString: { expected: "text", fits: (value: unknown) => typeof value === "string" },
  Int: { expected: "a whole number", fits: isInteger },
  Bool: { expected: "true or false", fits: (value: unknown) => typeof value === "boolean" },
  Object: { expected: "an object", fits: isObject },
  SecureObject: { expected: "an object", fits: isObject },
  Array: { expected: "a list", fits: Array.isArray },
};

export type TypeName = keyof typeof TYPES;

/** The declaration, with what its `$ref` leads to beneath it. */
export function resolveType(declaration: unknown, template: JsonObject, depth = 0): JsonObject {
  const own = isObject(declaration) ? declaration : {};
  const reference = member(own, "$ref");
  if (typeof reference !== "string") return own;
  if (depth > 32) throw languageErrors.circular(`The type ${shown(reference)}`);

  const steps = reference.split("/").slice(1);
  const target = steps.reduce<unknown>((value, step) => {
    return Array.isArray(value) ? value[Number(step)] : member(value, decodeStep(step));
  }, template);
  if (!isObject(target)) throw languageErrors.undeclared("type", reference, undefined);
  return { ...resolveType(target, template, depth + 1), ...own, $ref: null };
}

/** RFC 6901, 4. */
const decodeStep = (step: string) => step.replaceAll("~1", "/").replaceAll("~0", "~");

/** Undefined for a type that takes any value. */
export function typeNameOf(type: JsonObject): TypeName | undefined {
  const name = member(type, "type");
  return name === undefined ? undefined : readChoice("type", name, Object.keys(TYPES) as TypeName[]);
}

/** What cannot be read as the type stays text, for the type's check to refuse. */
export function fromText(value: unknown, type: TypeName | undefined): unknown {
  if (typeof value !== "string" || type === undefined || type.endsWith("String")) return value;
  const text = value.trim();
  if (type === "Int") return /^[+-]?\d{1,19}$/.test(text) ? narrowed(BigInt(text)) : value;
  if (type === "Bool") return /^(true|false)$/i.test(text) ? text.toLowerCase() === "true" : value;
  try {
    return parseJson("", text).value;
  } catch {
    return value;
  }
}

export const isSecure = (type: JsonObject) => typeNameOf(type)?.startsWith("Secure") === true;
export const isNullable = (type: JsonObject) => member(type, "nullable") === true;

const STEPS_PER_KEY = 4;

export class TypeCheck {
  readonly #template: JsonObject;
  readonly #budget: Budget;
  readonly #resolved = new Map<unknown, JsonObject>();
  readonly #subject: string;

  /** `subject` begins a refusal, as in "The parameter 'sku'". */
  constructor({ template, run }: { template: JsonObject; run: { budget: Budget } }, subject: string) {
    this.#budget = run.budget;
    this.#template = template;
    this.#subject = subject;
  }

  check(value: unknown, declaration: unknown, path: InputPath = [], isWithinSecret = false): void {
    const type = this.#resolve(declaration);
    this.#budget.spend(2 + path.length / 2);
    if (member(type, "allowedValues")) this.#budget.spendOn(value);
    const typeName = typeNameOf(type);
    if (typeName === undefined || ((value ?? null) === null && isNullable(type))) return;

    const isSecret = isWithinSecret || isSecure(type);
    const expected = TYPES[typeName].fits(value) ? unmetBound(value, type) : TYPES[typeName].expected;
    if (expected !== undefined) {
      this.#refuse(
        path,
        expected,
        isSecret && value !== undefined ? "a secret that is not" : described(value),
      );
    }

    if (Array.isArray(value)) this.#checkItems(value, type, path, isSecret);
    else if (isObject(value)) this.#checkMembers(value, type, path, isSecret);
  }

  #resolve(declaration: unknown): JsonObject {
    const known = this.#resolved.get(declaration);
    if (known) return known;
    const type = resolveType(declaration, this.#template);
    this.#budget.spend(Object.keys(type).length * STEPS_PER_KEY);
    this.#resolved.set(declaration, type);
    return type;
  }

  #checkItems(list: readonly unknown[], type: JsonObject, path: InputPath, isSecret: boolean): void {
    const leading = [member(type, "prefixItems") ?? []].flat();
    const others = member(type, "items");
    for (let index = 0; index < Math.max(list.length, leading.length); index++) {
      const declaration = leading[index] ?? others;
      if (declaration === false) this.#refuse(path, `a list of ${leading.length}`, `one of ${list.length}`);
      this.check(list[index], declaration, [...path, index], isSecret);
    }
  }

  #checkMembers(object: JsonObject, type: JsonObject, path: InputPath, isSecret: boolean): void {
    const discriminator = member(type, "discriminator");
    const tag = toText(member(discriminator, "propertyName") ?? "");
    if (discriminator) {
      const mapping = member(discriminator, "mapping") ?? {};
      const variant = member(mapping, toText(member(object, tag) ?? ""));
      if (!variant)
        this.#refuse([...path, tag], choices(Object.keys(mapping)), described(member(object, tag)));
      this.check(object, variant, path, isSecret);
    }

    const declared = Object.entries(member(type, "properties") ?? {});
    for (const [name, declaration] of declared) {
      this.check(member(object, name), declaration, [...path, name], isSecret);
    }
    const others = member(type, "additionalProperties");
    if (others === undefined) return;
    const names = declared.map(([name]) => name);
    const known = new Set(names.map((name) => name.toLowerCase()));
    for (const [key, value] of Object.entries(object)) {
      if (known.has(key.toLowerCase())) continue;
      if (others === false) throw languageErrors.undeclared("property", key, closestChoice(key, names));
      this.check(value, others, [...path, key], isSecret);
    }
  }

  #refuse(path: InputPath, expected: string, found: string): never {
    const within = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${step}`)).join("");
    throw languageErrors.wrongValue(this.#subject + (within && ` at ${within}`), expected, found);
  }
}

const choices = (values: readonly unknown[]) => oneOf(values.map(shown));

/** What the value should have been, if it is outside the type's bounds. */
function unmetBound(value: unknown, type: JsonObject): string | undefined {
  const allowed = member(type, "allowedValues");
  if (Array.isArray(allowed)) {
    const isAllowed = (item: unknown) => choicesOf(allowed).has(choiceKey(item));
    const areItemsAllowed = Array.isArray(value) && value.every(isAllowed);
    if (!isAllowed(value) && !areItemsAllowed) return choices(allowed);
  }
  const bound = (name: string, otherwise: number) => Number(toText(member(type, name) ?? String(otherwise)));
  if (isInteger(value) && value < bound("minValue", -Infinity)) return `${bound("minValue", 0)} or more`;
  if (isInteger(value) && value > bound("maxValue", Infinity)) return `${bound("maxValue", 0)} or less`;
  if (typeof value !== "string" && !Array.isArray(value)) return undefined;
  if (value.length < bound("minLength", 0)) return `at least ${bound("minLength", 0)} long`;
  return value.length > bound("maxLength", Infinity) ? `at most ${bound("maxLength", 0)} long` : undefined;
}

const choiceKey = (value: unknown) => fingerprint(typeof value === "string" ? value.toLowerCase() : value);
const CHOICES = new WeakMap<readonly unknown[], Set<string>>();

function choicesOf(allowed: readonly unknown[]): Set<string> {
  const keys = CHOICES.get(allowed) ?? new Set(allowed.map(choiceKey));
  CHOICES.set(allowed, keys);
  return keys;
}

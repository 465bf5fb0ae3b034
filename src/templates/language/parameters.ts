/** Gives each of a template's parameters its value: the one that was given, or its default. */

import { type InputPath, type ResourceError, resourceErrors } from "../../errors/resources.ts";
import {
  isUnplaced,
  languageErrors,
  placed,
  TemplateError,
  UnknownValue,
} from "../../errors/template-language.ts";
import { isObject } from "../../resources/fields.ts";
import { closestChoice } from "../../resources/suggestions.ts";
import { evaluate } from "./evaluate.ts";
import { isExpression } from "./expression.ts";
import type { Names } from "./frame.ts";
import { entriesOf, NamedValues } from "./sections.ts";
import {
  fromText,
  isNullable,
  isSecure,
  resolveType,
  TypeCheck,
  type TypeName,
  typeNameOf,
} from "./types.ts";
import { type JsonObject, keyIn, member } from "./values.ts";

export interface GivenParameter {
  readonly name: string;
  /** Undefined asks for the default. The type tells how to read what was typed as text. */
  value(type: TypeName | undefined): unknown;
  /** Where it was written, if in a file. */
  readonly place?: { readonly input: TemplateError["input"]; readonly path: InputPath };
}

export interface ParameterSource {
  /** Of two with the same name, the later holds. */
  readonly given: readonly GivenParameter[];
  /** The refusal of these, which have no value. */
  missing(names: readonly string[]): ResourceError;
}

/** The value of one entry of a deployment's `parameters`: `{ "value": ... }`. */
export function givenValue(name: string, entry: unknown): unknown {
  if (member(entry, "reference")) throw languageErrors.vaultParameter(name);
  const isWrapped =
    isObject(entry) && (keyIn(entry, "value") !== undefined || Object.keys(entry).length === 0);
  if (isWrapped || entry === null) return member(entry, "value");
  throw languageErrors.wrongValue(
    `The parameter '${name}'`,
    'written as { "value": ... }',
    "written otherwise",
  );
}

function blaming<Result>(given: GivenParameter, declaredAt: InputPath, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!isUnplaced(error)) throw error;
    throw new TemplateError(error, given.place?.path ?? declaredAt, given.place?.input);
  }
}

function defaultValue(name: string, type: JsonObject, path: InputPath, names: Names): unknown {
  const written = member(type, "defaultValue");
  const frame = { names, loops: [], parameterName: name };
  const value = fromText(evaluate(written, [...path, "defaultValue"], frame), typeNameOf(type));
  if ((value ?? null) === null) return null;
  // A computed default, such as the group's location, is often outside a list that names Azure's regions.
  const isComputed = typeof written === "string" && isExpression(written);
  const declaration = isComputed ? { type: member(type, "type") } : type;
  const check = new TypeCheck(names, `The default of the parameter '${name}'`);
  placed([...path, "defaultValue"], () => check.check(value, declaration));
  return value;
}

const isOptional = (type: JsonObject) => isNullable(type) || member(type, "defaultValue") !== undefined;

export function bindParameters(names: Names, source: ParameterSource): NamedValues {
  const { run, template } = names;
  const sectionPath = [...names.path, "parameters"];
  const givenByName = new Map(source.given.map((given) => [given.name.toLowerCase(), given]));
  const parameters = new NamedValues("parameter");
  const missing: string[] = [];

  function chooseValue(name: string, type: JsonObject, given: GivenParameter | undefined): unknown {
    const path = [...sectionPath, name];
    const typeName = typeNameOf(type);
    const value = given && blaming(given, path, () => given.value(typeName));
    if (given && value !== undefined) {
      const check = new TypeCheck(names, `The parameter '${name}'`);
      if (run.standInWithin(value) === undefined) blaming(given, path, () => check.check(value, type));
      run.budget.spendOn(value);
      return value;
    }
    if (isOptional(type)) return defaultValue(name, type, path, names);
    if (!run.options.allowsMissingParameters) throw new TemplateError(source.missing([name]), path);
    if (typeName?.endsWith("String")) return run.standInFor(name);
    throw new UnknownValue(languageErrors.missingParameters([name]));
  }

  for (const [name, declaration] of entriesOf(template, "parameters", names.path)) {
    const type = placed([...sectionPath, name], () => readType(declaration, template));
    const given = givenByName.get(name.toLowerCase());
    givenByName.delete(name.toLowerCase());
    if (!given && !isOptional(type)) missing.push(name);
    const value = run.lazy(`The parameter '${name}'`, () => {
      const result = chooseValue(name, type, given);
      if (isSecure(type)) run.noteSecret(result);
      return result;
    });
    placed(sectionPath, () => parameters.add(name, value));
  }

  for (const given of givenByName.values()) {
    const refusal = languageErrors.undeclared(
      "parameter",
      given.name,
      closestChoice(given.name, parameters.names),
    );
    throw new TemplateError(refusal, given.place?.path ?? sectionPath, given.place?.input);
  }
  const [firstMissing] = missing;
  if (firstMissing !== undefined && !run.options.allowsMissingParameters) {
    throw new TemplateError(source.missing(missing), [...sectionPath, firstMissing]);
  }
  return parameters;
}

export function readType(declaration: unknown, template: JsonObject): JsonObject {
  if (!isObject(declaration)) throw resourceErrors.notAnObject("a declaration with a type", declaration);
  const type = resolveType(declaration, template);
  const mayBeAny = member(template, "languageVersion") !== undefined;
  if (!typeNameOf(type) && !mayBeAny) throw resourceErrors.missingProperty("type", "the declaration");
  return type;
}

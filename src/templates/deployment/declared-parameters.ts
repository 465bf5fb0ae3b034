/** A template's parameters, as a form needs them. */

import { ResourceError } from "../../errors/resources.ts";
import { placed } from "../../errors/template-language.ts";
import { readType } from "../language/parameters.ts";
import { entriesOf } from "../language/sections.ts";
import { isNullable, isSecure, type TypeName, typeNameOf } from "../language/types.ts";
import { type JsonObject, member, sameText, toJson } from "../language/values.ts";
import { Source, type TemplateInput } from "./source.ts";

/** Values are text, as someone would type them. Those of secrets are left out. */
export interface DeclaredParameter {
  readonly name: string;
  readonly type: TypeName | undefined;
  readonly description?: string;
  /** Where its value comes from if none is typed. */
  readonly fallback: "file" | "default" | "none";
  readonly fallbackValue?: string;
  readonly allowedValues?: readonly string[];
}

const asTyped = (value: unknown) => (typeof value === "string" ? value : toJson(value));

export function declaredParameters(input: TemplateInput): DeclaredParameter[] {
  const source = new Source(input);
  const template = source.template as JsonObject;
  try {
    return entriesOf(template, "parameters", []).map(([name, declaration]) =>
      placed(["parameters", name], () => describe(name, readType(declaration, template), source)),
    );
  } catch (error) {
    throw error instanceof ResourceError ? source.refusal(error) : error;
  }
}

function describe(name: string, declaration: JsonObject, source: Source): DeclaredParameter {
  const type = typeNameOf(declaration);
  const description = member(member(declaration, "metadata"), "description");
  const allowed = member(declaration, "allowedValues");
  const inFile = givenInFile(name, type, source);
  const value = inFile ?? member(declaration, "defaultValue");
  const hasDefault = value !== undefined || isNullable(declaration);
  return {
    name,
    type,
    ...(typeof description === "string" && { description }),
    fallback: inFile !== undefined ? "file" : hasDefault ? "default" : "none",
    ...(value !== undefined && !isSecure(declaration) && { fallbackValue: asTyped(value) }),
    // A list's allowed values are those of its items.
    ...(Array.isArray(allowed) && type !== "Array" && { allowedValues: allowed.map(asTyped) }),
  };
}

/** An entry that cannot be used, such as a reference to a key vault, can be overridden by typing a value. */
function givenInFile(name: string, type: TypeName | undefined, source: Source): unknown {
  try {
    return source.parameters.given.findLast((given) => sameText(given.name, name))?.value(type);
  } catch {
    return undefined;
  }
}

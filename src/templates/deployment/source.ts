/** A template and its parameters as they were written, and the place in them that a refusal is about. */

import { BuswayError } from "../../errors/busway-error.ts";
import { type InputPath, printable, ResourceError } from "../../errors/resources.ts";
import { languageErrors, TemplateError } from "../../errors/template-language.ts";
import { templateErrors } from "../../errors/templates.ts";
import { isObject } from "../../resources/fields.ts";
import { type JsonFile, parseJson } from "../json-file.ts";
import { type GivenParameter, givenValue, type ParameterSource } from "../language/parameters.ts";
import { fromText } from "../language/types.ts";
import { keyIn, member } from "../language/values.ts";

/** A file's text, which lets refusals give lines, or JSON that is parsed already. */
export interface Document {
  /** Names it in refusals. */
  readonly name: string;
  readonly content: unknown;
  /** A compiler wrote it, so its lines would mean nothing to the user. */
  readonly isGenerated?: boolean;
}

export interface TemplateInput {
  readonly template: Document;
  /** A parameters file, or its `parameters` alone. */
  readonly parameters?: Document;
  /** These win over the file. Text is read as the parameter's type. */
  readonly values?: Readonly<Record<string, unknown>>;
  /** The parameters serve other templates too, so one that this does not declare is no fault. */
  readonly sharesParameters?: boolean;
}

interface Parsed extends Partial<JsonFile> {
  readonly name: string;
}

function parse({ name, content, isGenerated }: Document): Parsed {
  if (typeof content !== "string") return { name, value: content };
  try {
    const { value, locate } = parseJson(name, content, { hasMultilineText: true });
    return { name, value, locate: isGenerated ? undefined : locate };
  } catch (error) {
    throw error instanceof BuswayError ? new BuswayError("argument", error.message) : error;
  }
}

function givenInFile({ name, value }: Parsed): GivenParameter[] {
  const isWholeFile = ["parameters", "$schema", "contentVersion"].some(
    (key) => member(value, key) !== undefined,
  );
  const entries = isWholeFile ? (member(value, "parameters") ?? {}) : value;
  if (!isObject(entries) || isTemplate(value)) throw asRefusal(templateErrors.notParameters(name));
  return Object.entries(entries).map(([key, entry]) => ({
    name: key,
    value: (type) => fromText(givenValue(key, entry), type),
    place: { input: "parameters", path: isWholeFile ? ["parameters", key] : [key] },
  }));
}

const asRefusal = ({ message }: BuswayError) => new BuswayError("argument", message);

export function isTemplate(value: unknown): boolean {
  return (
    member(value, "resources") !== undefined && member(member(value, "resources"), "value") === undefined
  );
}

/** The path as the file spells it, as far as the file has it. */
function pathWithin(value: unknown, [step, ...rest]: InputPath): InputPath {
  if (typeof step === "number" && Array.isArray(value) && step < value.length) {
    return [step, ...pathWithin(value[step], rest)];
  }
  const key = typeof step === "string" && isObject(value) ? keyIn(value, step) : undefined;
  return key === undefined ? [] : [key, ...pathWithin(member(value, key), rest)];
}

export class Source {
  readonly template: unknown;
  readonly parameters: ParameterSource;
  /** The names of shared parameters that this template does not declare. */
  readonly passedOver: readonly string[];
  readonly #files: Readonly<Record<TemplateError["input"], Parsed>>;

  constructor(input: TemplateInput) {
    const template = parse(input.template);
    if (!isTemplate(template.value)) throw asRefusal(templateErrors.notTemplate(template.name));
    const parameters = parse(input.parameters ?? { name: "parameters", content: {} });
    const values = Object.entries(input.values ?? {}).map(([name, value]): GivenParameter => {
      return { name, value: (type) => fromText(value, type) ?? undefined };
    });
    const given = [...givenInFile(parameters), ...values];
    const isTaken = ({ name }: GivenParameter) =>
      !input.sharesParameters || member(member(template.value, "parameters"), name) !== undefined;
    this.template = template.value;
    this.passedOver = given.filter((one) => !isTaken(one)).map(({ name }) => name);
    this.parameters = {
      given: given.filter(isTaken),
      missing: (names) => new ResourceError(languageErrors.missingParameters(names)),
    };
    this.#files = { template, parameters };
  }

  /** One line: `file:line:column: path: reason`. */
  refusal(error: ResourceError, reason = error.reason): BuswayError {
    const { name, value, locate } = this.#files[error instanceof TemplateError ? error.input : "template"];
    const path = pathWithin(value, error.path);
    const position = locate?.(path);
    const place = position ? `${name}:${position.line}:${position.column}` : name;
    const { message } = new ResourceError(reason, { path }).withPathInMessage();
    return new BuswayError(
      error.kind === "notFound" ? "argument" : error.kind,
      printable(`${place}: ${message}`),
    );
  }
}

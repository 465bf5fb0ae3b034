/** Refusals of a template's expressions, parameters and structure. Each names the cause and the cure. */

import { type InputPath, printable, ResourceError, shown } from "./resources.ts";

/** A refusal whose path starts at the top of the template, or of the parameters that came with it. */
export class TemplateError extends ResourceError {
  readonly input: "template" | "parameters";

  constructor(cause: ResourceError, path: InputPath, input: TemplateError["input"] = "template") {
    super(cause.reason, { kind: cause.kind, path });
    this.input = input;
  }
}

/** The value exists only in Azure, or hangs on a parameter that was left out. Only who needs it is refused. */
export class UnknownValue extends ResourceError {}

/** Whether it is a refusal that whoever catches it must still give a place. */
export function isUnplaced(error: unknown): error is ResourceError {
  return error instanceof ResourceError && !(error instanceof TemplateError || error instanceof UnknownValue);
}

/** Runs `work` on the part of a template at `path`. A refusal from another part keeps its own place. */
export function placed<Result>(path: InputPath, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw placeError(error, path);
  }
}

export function placeError(error: unknown, path: InputPath): unknown {
  if (isUnplaced(error)) return new TemplateError(error, [...path, ...error.path]);
  const isNew = error instanceof UnknownValue && error.path.length === 0;
  return isNew ? new UnknownValue(error.reason, { path }) : error;
}

const refusal = (reason: string, ...path: InputPath) => new ResourceError(reason, { path });
const count = (number: number) => number.toLocaleString("en-US");
const guess = (closest: string | undefined, otherwise: string) =>
  closest === undefined ? otherwise : `Did you mean ${shown(closest)}?`;

/** An id is too long to show whole, and its end is what tells it from others. */
const shownId = (id: string) => shown(id.replace(/^.*\/providers\/(Microsoft\.ServiceBus\/)?/is, ""));

export const languageErrors = {
  syntax: (expected: string, found: string, offset: number) =>
    refusal(
      `The expression needs ${expected} at character ${offset + 1}, but has ${found === "" ? "ended" : shown(found)}. ` +
        "Expressions have no operators, and put text in single quotes. Begin with '[[' for plain text in brackets.",
    ),

  overLimit: (what: string, max: number, cure: string, ...path: InputPath) =>
    refusal(`The limit is ${count(max)} ${what}. ${cure}`, ...path),

  tooManyForAzure: (max: number) => `Azure itself takes at most ${max} resources in one template.`,

  tooDeep: () => refusal("The expression or its value nests too deeply. Flatten it."),

  tooMuchWork: () => refusal("The template takes too long to evaluate. Shorten its loops, or split it."),

  undeclared: (what: string, name: string, closest: string | undefined) =>
    refusal(
      `The template has no ${what} ${shown(name)}. ${guess(closest, "Declare it, or correct the name.")}`,
    ),

  unknownFunction: (name: string, closest: string | undefined) =>
    refusal(`There is no template function ${shown(name)}. ${guess(closest, "Correct the name.")}`),

  argumentCount: (name: string, min: number, max: number, given: number) => {
    const range = max === Infinity ? `at least ${min}` : `${min} to ${max}`;
    return refusal(
      `The function '${name}' takes ${min === max ? min : range} argument${max === 1 ? "" : "s"}, not ${given}.`,
    );
  },

  /** `expected` completes "must be". */
  argument: (name: string, index: number, expected: string, found: string) =>
    refusal(`Argument ${index + 1} of '${name}' must be ${expected}, but is ${found}.`),

  noProperty: (name: string, closest: string | undefined) =>
    refusal(
      `The object has no property ${shown(name)}. ${guess(closest, "Use tryGet() if it is optional.")}`,
    ),

  noItem: (index: number, length: number) =>
    refusal(`There is no item ${index} in a list of ${length}. Items count from 0.`),

  notIndexable: (key: unknown, found: string) =>
    refusal(`${shown(key)} cannot be read from ${found}. Lists take numbers, and objects take names.`),

  circular: (what: string) => refusal(`${printable(what)} depends on itself. Break the circle.`),

  outsideLoop: (name: string | undefined) =>
    refusal(
      name === undefined
        ? "copyIndex() is used outside a resource's or an output's loop. Add 'copy', or name the loop."
        : `copyIndex() names the loop ${shown(name)}, but is not inside it. Correct the name.`,
    ),

  misplacedLambda: () =>
    refusal("A lambda is allowed only as an argument of filter, map, reduce and the like."),

  failed: (message: string) => refusal(`The template refuses this: ${printable(message)}`),

  /** `expected` completes "must be". */
  wrongValue: (what: string, expected: string, found: string, ...path: InputPath) =>
    refusal(`${printable(what)} must be ${printable(expected)}, but is ${found}.`, ...path),

  missingParameters: (names: readonly string[]) =>
    `No value is given for ${names.map(shown).join(", ")}. Use --parameters FILE, or ` +
    `${printable(names.map((name) => `--param ${name}=VALUE`).join(" "))}.`,

  missingModuleParameter: (name: string) =>
    refusal(
      `The inner template needs the parameter ${shown(name)}. Add it to the deployment's 'parameters'.`,
    ),

  vaultParameter: (name: string) =>
    new UnknownValue(
      `The parameter ${shown(name)} is kept in Key Vault, which Busway does not reach. Give its value instead.`,
    ),

  onlyInAzure: (what: string) =>
    new UnknownValue(`This needs the state of ${shown(what)}, which only Azure has. Pass it as a parameter.`),

  unknownDependency: (name: string) =>
    refusal(
      `The resource ${shownId(name)} is not defined in the template. Add it, or remove the dependency.`,
    ),

  notDeployed: (name: string) =>
    refusal(
      `The resource ${shown(name)} is not deployed, as its condition is false. Guard its use with if().`,
    ),

  declaredTwice: (id: string) =>
    refusal(`The resource ${shown(id)} is defined more than once in the template. Keep one.`, "name"),

  segments: (type: string, name: string, wanted: number) =>
    refusal(
      `The type ${shown(type)} needs a name of ${wanted} part${wanted === 1 ? "" : "s, parted by '/'"}, but has ` +
        `${shown(name)}. Write a slash within the name of a queue or topic as '~'.`,
    ),

  linkedTemplate: () =>
    refusal(
      "Busway fetches no linked template. Put it inline as 'template', or deploy its file by itself.",
      "templateLink",
    ),

  linkedParameters: () =>
    refusal("Busway fetches no linked parameters. Put them inline as 'parameters'.", "parametersLink"),

  completeMode: () =>
    refusal("Complete mode would delete entities with their messages. Use the mode 'Incremental'.", "mode"),
};

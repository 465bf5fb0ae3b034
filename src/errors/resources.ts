/** Refusals of a namespace, entity, rule or key. Azure's sentence comes first, where it has one, then the cure. */

import { BuswayError, type ErrorKind } from "./busway-error.ts";

/** The keys and indexes that lead from the top of an input to one of its values. */
export type InputPath = readonly (string | number)[];

interface Details {
  readonly kind?: ErrorKind;
  /** What goes before the reason in the message. */
  readonly prefix?: string;
  readonly path?: InputPath;
}

/** A refusal that knows which part of the input it is about, so that a file's reader can point to the line. */
export class ResourceError extends BuswayError {
  /** The cause and the cure on one line, without Azure's subcode. */
  reason: string;
  readonly path: InputPath;

  constructor(reason: string, { kind = "argument", prefix = "SubCode=40000. ", path = [] }: Details = {}) {
    super(kind, prefix + reason);
    this.reason = reason;
    this.path = path;
  }

  override append(sentence: string): void {
    super.append(sentence);
    this.reason += ` ${sentence}`;
  }

  /** The same refusal, seen from an input that holds this one's at `outerPath`. */
  within(outerPath: InputPath): ResourceError {
    const prefix = this.message.slice(0, -this.reason.length);
    return new ResourceError(this.reason, { kind: this.kind, prefix, path: [...outerPath, ...this.path] });
  }

  /** The same refusal with its path in front, as in `queues[2].lockDuration: ...`. */
  withPathInMessage(): ResourceError {
    const steps = this.path.map((step) => (typeof step === "number" ? `[${step}]` : `.${printable(step)}`));
    const prefix = steps.length === 0 ? "" : `${steps.join("").slice(1)}: `;
    return new ResourceError(this.reason, { kind: this.kind, prefix, path: this.path });
  }
}

const SHOWN_CHARACTERS_MAX = 80;

/** Writes line breaks and other invisible characters as escapes, so that a message stays one plain line. */
export function printable(text: string): string {
  return text.replace(/(?! )[\p{C}\p{Z}]/gu, (character) => {
    return `\\u${character.codePointAt(0)?.toString(16).padStart(4, "0")}`;
  });
}

/** A user's value as it appears in a message. */
export function shown(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) return "an object";
  const text = String(value);
  const isLong = text.length > SHOWN_CHARACTERS_MAX;
  const short = printable(isLong ? `${text.slice(0, SHOWN_CHARACTERS_MAX)}...` : text);
  return typeof value === "string" ? `'${short}'` : short;
}

/** Text in the wrong place could be a key or a connection string, so it is not shown. */
function shownWithoutText(value: unknown): string {
  return typeof value === "string" ? "text" : shown(value);
}

/** Azure's messages spell properties and kinds with a capital. */
export function capitalized(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1);
}

export function oneOf(choices: readonly (string | number)[]): string {
  if (choices.length <= 1) return choices.join("");
  return `${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}`;
}

function about(property: string, reason: string, details?: Details): ResourceError {
  return new ResourceError(reason, { ...details, path: [property] });
}

function basicTier(subject: string, namespaceName: string | undefined): string {
  const namespace = namespaceName === undefined ? "namespace" : `namespace '${namespaceName}'`;
  return (
    `${subject} because the ${namespace} is using the 'Basic' Tier. ` +
    "This operation is only supported in 'Standard' or 'Premium' tier."
  );
}

export const resourceErrors = {
  notAnObject: (what: string, value: unknown) =>
    new ResourceError(
      `Expected ${what}, but found ${shownWithoutText(value)}. Write it as an object: { ... }.`,
    ),

  notAList: (property: string, value: unknown) =>
    about(
      property,
      `The property '${capitalized(property)}' is ${shownWithoutText(value)}. It must be a list: [ ... ].`,
    ),

  unknownProperty: (key: string, owner: string, cure: string) =>
    about(key, `${shown(key)} is not a property of ${owner}. ${cure}`),

  repeatedProperty: (key: string) => about(key, `The property ${shown(key)} is given twice. Keep one.`),

  missingProperty: (property: string, owner: string) =>
    new ResourceError(`The property '${capitalized(property)}' is missing from ${owner}. Add it.`),

  /** `expected` completes "must be". */
  invalidValue: (property: string, value: unknown, expected: string, suggestion?: string) =>
    about(
      property,
      `The specified value ${shown(value)} is invalid. The property '${capitalized(property)}' must be ${expected}.` +
        (suggestion === undefined ? "" : ` Did you mean '${suggestion}'?`),
    ),

  invalidSize: (value: number, sizes: readonly number[]) =>
    about(
      "maxSizeInMegabytes",
      `The specified value ${value} is invalid. The property 'MaxSizeInMegabytes', must be one of the ` +
        `following values: ${sizes.join(";")}.`,
    ),

  lockTooLong: () =>
    about(
      "lockDuration",
      "The supplied lock time exceeds the allowed maximum of '5' minutes. Use a LockDuration of PT5M or less.",
    ),

  nameCharacters: (property: string, name: string) =>
    about(
      property,
      `${shown(name)} contains character(s) that is not allowed by Service Bus. Entity segments can contain ` +
        "only letters, numbers, periods (.), hyphens (-), and underscores (_).",
    ),

  /** `rule` completes "It must". */
  invalidName: (property: string, name: string, rule: string) =>
    about(property, `The name ${shown(name)} is invalid. It must ${rule}.`),

  repeatedName: (name: string, others: string) =>
    about(
      "name",
      `The name ${shown(name)} is already used by ${others}, ignoring case. Rename or remove one.`,
    ),

  expressWithDuplicateDetection: () =>
    about(
      "enableExpress",
      "Both DelayedPersistence property and RequiresDuplicateDetection property cannot be enabled together. " +
        "Turn off EnableExpress or RequiresDuplicateDetection.",
    ),

  expressOnPremium: () =>
    about(
      "enableExpress",
      "Express entities are not supported in the 'Premium' tier. Turn off EnableExpress, or use the 'Standard' tier.",
    ),

  forwardingWithSessions: () =>
    about(
      "forwardTo",
      "An entity that requires sessions cannot forward its messages. Remove ForwardTo or turn off RequiresSession.",
    ),

  propertyOnBasic: (property: string, namespaceName: string | undefined) =>
    about(
      property,
      basicTier(`The property '${capitalized(property)}' cannot be set when creating a Queue`, namespaceName),
    ),

  topicOnBasic: (namespaceName: string | undefined) =>
    new ResourceError(basicTier("Topics and subscriptions cannot be created", namespaceName)),

  unitsWithoutPremium: (tier: string, sizes: readonly number[]) =>
    about(
      "units",
      `The '${tier}' tier has no messaging units. Leave them out, or use the 'Premium' tier, which has ${oneOf(sizes)}.`,
    ),

  immutableProperty: (property: string, kind: string) => {
    const cause =
      property === "enablePartitioning"
        ? `Partitioning cannot be changed for ${capitalized(kind)}.`
        : `The value for the ${capitalized(property)} property of an existing ${capitalized(kind)} cannot be changed.`;
    return about(property, `${cause} Keep the value, or delete the ${kind} and create it again.`);
  },

  otherKindExists: (name: string, existingKind: string) =>
    about(
      "name",
      "Conflict. You're requesting an operation that isn't allowed in the resource's current state. " +
        `${shown(name)} is a ${existingKind}: delete it, or choose another name.`,
      { kind: "alreadyExists", prefix: "SubCode=40900. " },
    ),

  topicNotFound: (topicName: string) =>
    about(
      "topicName",
      `The messaging entity ${shown(topicName)} could not be found. Create the topic first.`,
      {
        kind: "notFound",
        prefix: "SubCode=40400. ",
      },
    ),

  forwardTargetNotFound: (property: string, target: string) =>
    about(
      property,
      `The auto forwarding destination entity does not exist. Create a queue or topic named ${shown(target)}, ` +
        `or correct ${capitalized(property)}.`,
      { prefix: "SubCode=40400. " },
    ),

  forwardTargetIsSubscription: (property: string, target: string) =>
    about(
      property,
      `Messages cannot be forwarded to the subscription ${shown(target)}. Name a queue or a topic.`,
    ),

  tooManyAuthorizationRules: (countMax: number) =>
    about("authorizationRules", `There can be at most ${countMax} authorization rules. Remove some.`),

  noRights: () => about("rights", "The rule must grant one right or more. List Listen, Send or Manage."),

  manageAlone: () =>
    about("rights", "Manage permission should also include Send and Listen. List all three."),

  /** Never shows the key. */
  invalidKey: (property: string) =>
    about(
      property,
      `The property '${capitalized(property)}' must be a 256-bit key in base64, 44 characters long. ` +
        "Make one with: openssl rand -base64 32",
    ),

  invalidRuleValue: (name: string, value: unknown) =>
    about(name, `The value of ${shown(name)} is ${shown(value)}. Use text, a number, true or false.`),

  /** A refusal by the rule engine, given a place. */
  invalidRule: (property: string, error: BuswayError) => {
    const prefix = /^SubCode=\d+\. /.exec(error.message)?.[0] ?? "";
    return about(property, error.message.slice(prefix.length), { kind: error.kind, prefix });
  },
};

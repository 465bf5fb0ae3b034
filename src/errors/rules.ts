import { BuswayError } from "./busway-error.ts";

const MESSAGE_CLASS = "Microsoft.ServiceBus.Messaging.BrokeredMessage";

export interface SqlPlace {
  /** From 1. */
  readonly line: number;
  /** From 0. */
  readonly column: number;
  readonly token: string;
}

const refusal = (text: string) => new BuswayError("argument", text);

/** Why a rule is refused when it is created. */
export const ruleErrors = {
  syntax: ({ line, column, token }: SqlPlace, details: string) =>
    refusal(
      `There was an error parsing the SQL expression. [Token line=${line}, column=${column}, Token in error= ${token}, Additional details= ${details}]`,
    ),
  tooLong: (what: string, length: number, lengthMax: number) =>
    refusal(
      `The length of the ${what} statement is ${length}, which exceeds the maximum length of ${lengthMax}.`,
    ),
  tooManyStatements: (count: number, countMax: number) =>
    refusal(`The rule action has ${count} statements, which exceeds the maximum of ${countMax}.`),
  notGettable: (name: string) =>
    refusal(
      `The specified property ${name} does not exist, or it is not a gettable property of the ${MESSAGE_CLASS} class. Parameter name: qualifiedPropertyName`,
    ),
  notSettable: (name: string) =>
    refusal(
      `The specified property (${name}) does not exist or it is not a settable property of the ${MESSAGE_CLASS} class. Parameter name: property`,
    ),
  unknownFunction: (name: string) =>
    refusal(`The specified function name (${name}) is unknown. Make sure the function name is correct.`),
  argumentCount: (name: string, expected: number, given: number) =>
    refusal(
      `The '${name}' function expects ${expected} argument(s), but ${given} argument(s) was/were specified. Parameter name: arguments`,
    ),
  likeOperandType: (type: string) =>
    refusal(
      `Expression of type '${type}' cannot be used for parameter of type 'System.Object' of method 'System.Nullable\`1[System.Boolean] LikeMethod(System.Object, System.Object, System.Object)'`,
    ),
  missingParameter: (name: string) =>
    refusal(
      `A parameter (${name}) used in the expression specified in SqlExpression is missing from the Parameters property.`,
    ),
  unusedParameter: (name: string) =>
    refusal(
      `The specified parameter (${name}) in Parameters property was not used in the expression specified in SqlExpression.`,
    ),
  emptyCorrelationFilter: () =>
    refusal("At least one system or user property must be set for a correlation filter."),
  invalidValue: (text: string, type: string) =>
    refusal(`The value '${text.slice(0, 100)}' in the rule is not a valid ${type}.`),
  unsupportedValue: (type: string) =>
    refusal(
      `A rule cannot hold this value of type '${type}'. Use a string, boolean, number, date, duration or GUID.`,
    ),
};

/** The `Additional details` of a syntax error. */
export const syntaxDetails = {
  unexpected: (token: string, expected: readonly string[]) =>
    `syntax error, unexpected ${token}${expected.length > 0 ? `, expecting ${expected.join(", or ")}` : ""}`,
  unrecognized: (character: string) => `Unrecognized character. '${character}'`,
  unterminated: (what: string, text: string) => `The ${what} (${text}) was not terminated properly.`,
  unknownScope: (scope: string) => `The specified scope (${scope}) is not supported.`,
  reserved: (word: string) =>
    `'${word}' is a reserved keyword. Use a delimited identifier if you intended to use a reserved keyword as a property name.`,
  tooDeep: (depthMax: number) => `The expression is nested more than ${depthMax} levels deep.`,
};

/**
 * Thrown when a rule cannot be evaluated for one message, and caught by the router. It is no Error:
 * a rule may fail for every message, and a stack trace would cost more than all the routing.
 */
export class RuleFailure {
  /** Becomes the dead letter's description, so it never quotes a message's values. */
  readonly description: string;

  constructor(description: string) {
    this.description = description;
  }
}

const failure = (description: string) => new RuleFailure(description);

/** Why a rule fails for a message. */
export const ruleFailures = {
  operands: (operator: string, left: string, right: string) =>
    failure(`Operator '${operator}' cannot be applied to operands of type '${left}' and '${right}'`),
  operand: (operator: string, type: string) =>
    failure(`Operator '${operator}' cannot be applied to operand of type '${type}'`),
  divideByZero: () => failure("Attempted to divide by zero."),
  overflow: () => failure("Arithmetic operation resulted in an overflow."),
  /** The type comes with its article: `an Int32`. */
  outOfRange: (type: string) => failure(`Value was either too large or too small for ${type}.`),
  dateOverflow: () => failure("The added or subtracted value results in an un-representable DateTime."),
  timeSpanOverflow: () => failure("TimeSpan overflowed because the duration is too long."),
  invalidCast: (from: string, to: string) => failure(`Invalid cast from '${from}' to '${to}'.`),
  notANumber: () => failure("Input string was not in a correct format."),
  notAGuid: () =>
    failure("Guid should contain 32 digits with 4 dashes (xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx)."),
  notAChar: () => failure("String must be exactly one character long."),
  notRecognized: (type: string) => failure(`String was not recognized as a valid ${type}.`),
  systemPropertyRemoved: (name: string) =>
    failure(
      `A system property cannot be removed. The system property specified was '${name}'. Parameter name: name`,
    ),
  timeToLiveNotPositive: () => failure("TimeToLive must be a positive duration."),
  tooLong: (what: string, lengthMax: number) => failure(`${what} cannot exceed ${lengthMax} characters.`),
  editsTooLarge: (bytesMax: number) =>
    failure(`The values that an action sets cannot exceed ${bytesMax} bytes together.`),
  tooMuchWork: () => failure("The topic's rules have scanned as much text as one message allows."),
};

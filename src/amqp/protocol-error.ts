import type { AmqpValue } from "./values.ts";

/** An error as it travels in a frame (2.8.14). */
export interface AmqpError {
  readonly condition: string;
  readonly message: string;
  readonly info?: AmqpValue;
}

type Condition =
  | "amqp:decode-error"
  | "amqp:invalid-field"
  | "amqp:illegal-state"
  | "amqp:not-implemented"
  | "amqp:resource-limit-exceeded"
  | "amqp:connection:framing-error"
  | "amqp:session:handle-in-use"
  | "amqp:session:unattached-handle"
  | "amqp:link:transfer-limit-exceeded";

/** The peer broke a rule of the protocol, or passed one of our limits. */
export class ProtocolError extends Error implements AmqpError {
  override readonly name = "ProtocolError";
  readonly condition: Condition;

  constructor(condition: Condition, message: string) {
    super(message);
    this.condition = condition;
  }
}

export function decodeError(message: string): ProtocolError {
  return new ProtocolError("amqp:decode-error", message);
}

export function required<T>(value: T | undefined, fieldName: string): T {
  if (value !== undefined) return value;
  throw new ProtocolError("amqp:invalid-field", `The mandatory field '${fieldName}' is missing.`);
}

import { type AmqpValue, int, stringMap, symbol } from "../../../amqp/values.ts";
import type { Broker } from "../../../broker/broker.ts";
import type { Endpoint, SessionClaim } from "../../../broker/endpoint.ts";
import type { Sender } from "../../../broker/sender.ts";
import type { Transaction } from "../../../broker/transaction.ts";
import type { Budget } from "../../../capacity/units/budget.ts";
import type { Right } from "../../../resources/descriptions.ts";
import { type NodeReply, valueBody } from "../request-node.ts";
import type { Arguments } from "./arguments.ts";

export interface Call {
  readonly args: Arguments;
  readonly broker: Broker;
  readonly budget: Budget;
  readonly endpoint: Endpoint;
  readonly claim: SessionClaim;
  readonly transaction: Transaction | undefined;
  sender(): Sender;
}

export interface Operation {
  readonly right: Right;
  /** Whether it can wait for a transaction's commit. The others that change anything are refused in one. */
  readonly transactions: "joins" | "ignores" | "refuses";
  run(call: Call): Promise<NodeReply>;
}

export type Operations = Readonly<Record<string, Operation>>;

/** The status is an int and the condition a symbol: .NET casts both. */
export function statusReply(
  status: number,
  description: string,
  condition?: string,
  body = fieldsBody({}),
): NodeReply {
  const properties = { statusCode: int(status), statusDescription: description };
  return { properties: condition ? { ...properties, errorCondition: symbol(condition) } : properties, body };
}

export function ok(fields: Readonly<Record<string, AmqpValue>> = {}): NodeReply {
  return statusReply(200, "OK", undefined, fieldsBody(fields));
}

export function fieldsBody(fields: Readonly<Record<string, AmqpValue>>): readonly Buffer[] {
  return valueBody(stringMap(fields));
}

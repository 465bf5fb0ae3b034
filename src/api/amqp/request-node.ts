/** The shapes of a request to `$cbs` or `$management`, and of its reply. */

import { Descriptor } from "../../amqp/codes.ts";
import { encode } from "../../amqp/encoder.ts";
import { type AmqpValue, described } from "../../amqp/values.ts";
import type { BuswayError } from "../../errors/busway-error.ts";

export interface NodeRequest {
  readonly properties: ReadonlyMap<string, AmqpValue>;
  readonly body: AmqpValue;
  /** Of the link that brought it. */
  readonly session: object;
  readonly transactionId: Buffer | undefined;
}

export interface NodeReply {
  readonly properties: Readonly<Record<string, AmqpValue>>;
  /** The encoded body section, in pieces. */
  readonly body: readonly Buffer[];
}

export interface RequestNode {
  /** The same for both links of a pair. */
  readonly name: string;
  readonly requestBytesMax: number;
  /** How many replies pass before their requests' credit is given back, if that matters. */
  readonly creditStep?: number;
  handle(request: NodeRequest): Promise<NodeReply>;
  refusal(error: BuswayError): NodeReply;
}

export function valueBody(value: AmqpValue): Buffer[] {
  return [encode(described(Descriptor.amqpValue, value))];
}

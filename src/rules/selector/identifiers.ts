/** What the names in a selector stand for: the values that a Qpid JMS consumer would read from the message. */

import { type AmqpValue, asInteger, isTagged } from "../../amqp/values.ts";
import { jmsErrors } from "../../errors/jms.ts";
import type { MessageFacts } from "../facts.ts";
import type { SelectorValue } from "./operators.ts";

type Reader = (facts: MessageFacts) => SelectorValue;

const DEFAULT_PRIORITY = 4;
const PRIORITY_MAX = 9;

const HEADERS = new Map<string, Reader>([
  ["JMSDeliveryMode", (facts) => (facts.sent?.("durable") ? "PERSISTENT" : "NON_PERSISTENT")],
  [
    "JMSPriority",
    (facts) => BigInt(Math.min(asInteger(facts.sent?.("priority")) ?? DEFAULT_PRIORITY, PRIORITY_MAX)),
  ],
  ["JMSMessageID", (facts) => idText(facts.sent?.("messageId"), "ID:AMQP_NO_PREFIX:")],
  ["JMSCorrelationID", (facts) => idText(facts.sent?.("correlationId"), "")],
  ["JMSTimestamp", (facts) => fromAmqp(facts.system("EnqueuedTimeUtc"))],
  ["JMSType", (facts) => fromAmqp(facts.system("Label"))],
  ["JMSXGroupID", (facts) => fromAmqp(facts.system("SessionId"))],
  ["JMSXGroupSeq", (facts) => fromAmqp(facts.sent?.("groupSequence"))],
  ["JMSXUserID", (facts) => facts.sent?.("userId")?.toString() ?? null],
]);

/** Read as properties these would always be null, and the selector would quietly match nothing. */
const UNSELECTABLE = /^JMS(Destination|ReplyTo|Expiration|Redelivered|DeliveryTime|XDeliveryCount)$/;

export function readerOf(name: string): Reader {
  if (UNSELECTABLE.test(name)) throw jmsErrors.invalidSelector(`A selector cannot refer to ${name}.`);
  return HEADERS.get(name) ?? ((facts) => fromAmqp(facts.user().get(name)));
}

function fromAmqp(amqp: AmqpValue | undefined): SelectorValue {
  if (!isTagged(amqp)) return amqp ?? null;
  switch (amqp.type) {
    case "byte":
    case "short":
    case "int":
    case "long":
    case "ubyte":
    case "ushort":
    case "uint":
    case "ulong":
    case "timestamp":
      return BigInt(amqp.value);
    case "float":
    case "double":
    case "symbol":
      return amqp.value;
    default:
      return amqp;
  }
}

/** An id's AMQP type shows in its JMS text. `bareMark` goes before a string that lacks `ID:`. */
function idText(id: AmqpValue | undefined, bareMark: string): string | null {
  if (typeof id === "string") {
    if (!id.startsWith("ID:")) return bareMark + id;
    return /^ID:AMQP_(STRING|UUID|ULONG|BINARY|NO_PREFIX):/.test(id) ? `ID:AMQP_STRING:${id}` : id;
  }
  if (Buffer.isBuffer(id)) return `ID:AMQP_BINARY:${id.toString("hex").toUpperCase()}`;
  if (!isTagged(id) || (id.type !== "uuid" && id.type !== "ulong")) return null;
  return `ID:AMQP_${id.type.toUpperCase()}:${id.value}`;
}

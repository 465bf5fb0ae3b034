import { type AmqpValue, asText, int, isTagged, long, timestamp } from "../amqp/values.ts";
import type { MessageFacts, SentField, SystemProperty } from "../rules/facts.ts";
import { decodeAmendments } from "./amendments.ts";
import { TIME_MS_MAX } from "./annotations.ts";
import { type Message, Property } from "./message.ts";
import { IN_ANNOTATIONS, IN_PROPERTIES } from "./system-properties.ts";

/** What the broker knows of a message as it enters a topic. */
export interface Circumstances {
  readonly size: number;
  readonly enqueuedAtMs: number;
  readonly ttlMs: number;
  readonly enqueueSequence: number;
  readonly amendments: Buffer | undefined;
}

/** A message as rules see it, decoded as far as they look. */
export class FactsOfMessage implements MessageFacts {
  readonly #message: Message;
  readonly #circumstances: Circumstances;
  readonly #amendments: ReturnType<typeof decodeAmendments> | undefined;
  #user: Map<string, AmqpValue> | undefined;

  constructor(message: Message, circumstances: Circumstances) {
    this.#message = message;
    this.#circumstances = circumstances;
    this.#amendments = circumstances.amendments && decodeAmendments(circumstances.amendments);
  }

  user(): ReadonlyMap<string, AmqpValue> {
    if (this.#user) return this.#user;
    this.#user = this.#message.applicationProperties();
    for (const [name, value] of this.#amendments?.user ?? []) {
      if (value === undefined) this.#user.delete(name);
      else this.#user.set(name, value);
    }
    return this.#user;
  }

  system(name: SystemProperty): AmqpValue {
    const amended = this.#amendments?.system.get(name);
    if (amended !== undefined) return amended;
    const position = IN_PROPERTIES.get(name);
    if (position !== undefined) return identifierText(this.#message.property(position));
    const key = IN_ANNOTATIONS.get(name);
    if (key === undefined) return this.#ofBroker(name);
    return this.#message.annotations().find(([candidate]) => asText(candidate) === key)?.[1] ?? null;
  }

  sent(name: SentField): AmqpValue {
    const { isDurable, priority } = this.#message;
    if (name === "durable") return isDurable ?? null;
    if (name === "priority") return priority === undefined ? null : int(priority);
    return this.#message.property(Property[name]);
  }

  #ofBroker(name: SystemProperty): AmqpValue {
    const { size, enqueuedAtMs, ttlMs, enqueueSequence } = this.#circumstances;
    const expiresAtMs = Math.min(enqueuedAtMs + ttlMs, TIME_MS_MAX);
    switch (name) {
      case "SequenceNumber":
      case "EnqueuedSequenceNumber":
        return long(enqueueSequence);
      case "EnqueuedTimeUtc":
        return timestamp(enqueuedAtMs);
      case "ExpiresAtUtc":
        return timestamp(expiresAtMs);
      case "TimeToLive":
        return long(expiresAtMs - enqueuedAtMs);
      case "Size":
        return long(size);
      case "DeliveryCount":
      case "State":
        return int(0);
      case "ForcePersistence":
        return false;
      default:
        return null;
    }
  }
}

/** AMQP lets an id be a number, a uuid or bytes; to Service Bus every id is text. */
export function identifierText(value: AmqpValue): string | null {
  if (Buffer.isBuffer(value)) return value.toString("hex");
  if (!isTagged(value)) return value === null ? null : String(value);
  return "value" in value && typeof value.value !== "object" ? String(value.value) : null;
}

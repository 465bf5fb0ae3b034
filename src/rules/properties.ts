/** The properties that a rule can name, and how it sees the system ones. */

import { asInteger } from "../amqp/values.ts";
import type { MessageFacts, SettableSystemProperty, SystemProperty } from "./facts.ts";
import { fromAmqp } from "./values/amqp.ts";
import { toText } from "./values/text.ts";
import { DATE_MAX, TICKS_PER_MS } from "./values/ticks.ts";
import { fits, INTEGER_RANGES, type Value, type ValueType } from "./values/value.ts";

export type Property =
  | { readonly scope: "user"; readonly name: string }
  | { readonly scope: "sys"; readonly name: SystemProperty };

/** Names that differ only in case fold to the same text. */
export const foldCase = (name: string) => name.toLowerCase();

export interface Settable {
  readonly type: ValueType;
  /** Azure's receivers see the sender's value, if there was one, whatever an action sets. */
  readonly senderWins?: true;
  /** Limited in length. */
  readonly isId?: true;
}

export const SETTABLE: Readonly<Record<SettableSystemProperty, Settable>> = {
  Label: { type: "string" },
  ContentType: { type: "string" },
  To: { type: "string", senderWins: true },
  ReplyTo: { type: "string", senderWins: true },
  CorrelationId: { type: "string", senderWins: true },
  MessageId: { type: "string", senderWins: true, isId: true },
  SessionId: { type: "string", senderWins: true, isId: true },
  ReplyToSessionId: { type: "string", senderWins: true, isId: true },
  PartitionKey: { type: "string", isId: true },
  TimeToLive: { type: "timeSpan" },
  ScheduledEnqueueTimeUtc: { type: "dateTime" },
};

const EARLIEST: Value = { type: "dateTime", value: 0n };
const FOR_EVER: Value = { type: "timeSpan", value: INTEGER_RANGES.long.max };
const STATES = ["Active", "Deferred", "Scheduled"];

/** What each reads as when it is unset. In Azure only the texts can be null. */
const UNSET: Readonly<Record<SystemProperty, Value>> = {
  Label: null,
  ContentType: null,
  To: null,
  ReplyTo: null,
  CorrelationId: null,
  MessageId: null,
  SessionId: null,
  ReplyToSessionId: null,
  PartitionKey: null,
  ViaPartitionKey: null,
  DeadLetterSource: null,
  TimeToLive: FOR_EVER,
  ScheduledEnqueueTimeUtc: EARLIEST,
  EnqueuedTimeUtc: EARLIEST,
  LockedUntilUtc: EARLIEST,
  ExpiresAtUtc: { type: "dateTime", value: DATE_MAX },
  SequenceNumber: { type: "long", value: 0 },
  EnqueuedSequenceNumber: { type: "long", value: 0 },
  Size: { type: "long", value: 0 },
  DeliveryCount: { type: "int", value: 1 },
  LockToken: { type: "guid", value: "00000000-0000-0000-0000-000000000000" },
  State: { type: "state", value: "Active" },
  ForcePersistence: false,
};

const BY_FOLDED_NAME = new Map(Object.keys(UNSET).map((name) => [foldCase(name), name as SystemProperty]));

export function findSystemProperty(name: string): SystemProperty | undefined {
  return BY_FOLDED_NAME.get(foldCase(name));
}

export function isSettable(name: SystemProperty): name is SettableSystemProperty {
  return name in SETTABLE;
}

export function readSystemProperty(facts: MessageFacts, name: SystemProperty): Value {
  // Azure's rules see 1, where the message's header says 0.
  const amqp = name === "DeliveryCount" ? null : facts.system(name);
  if (amqp === null) return UNSET[name];
  if (name === "State")
    return { type: "state", value: STATES[asInteger(amqp) ?? -1] ?? toText(fromAmqp(amqp)) };
  if (name === "TimeToLive") {
    const ticks = BigInt(asInteger(amqp) ?? 0) * TICKS_PER_MS;
    return fits("long", ticks) ? { type: "timeSpan", value: ticks } : FOR_EVER;
  }
  return fromAmqp(amqp);
}

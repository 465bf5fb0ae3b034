/** What rules read of a message, and what their actions may change. */

import type { AmqpValue } from "../amqp/values.ts";

export type SettableSystemProperty =
  | "Label"
  | "To"
  | "ReplyTo"
  | "CorrelationId"
  | "ContentType"
  | "ReplyToSessionId"
  | "SessionId"
  | "PartitionKey"
  | "MessageId"
  | "TimeToLive"
  | "ScheduledEnqueueTimeUtc";

export type SystemProperty =
  | SettableSystemProperty
  | "ViaPartitionKey"
  | "SequenceNumber"
  | "EnqueuedSequenceNumber"
  | "DeliveryCount"
  | "EnqueuedTimeUtc"
  | "ExpiresAtUtc"
  | "Size"
  | "LockToken"
  | "LockedUntilUtc"
  | "DeadLetterSource"
  | "State"
  | "ForcePersistence";

export type SentField = "durable" | "priority" | "messageId" | "correlationId" | "userId" | "groupSequence";

export interface MessageFacts {
  /** Null when unset. Text is a string, a time a timestamp, and `TimeToLive` a long of milliseconds. */
  system(name: SystemProperty): AmqpValue;
  /** The application properties, under the names that the sender gave. Decoded when first asked for. */
  user(): ReadonlyMap<string, AmqpValue>;
  /** An AMQP field, with the type that it was sent in. Only JMS selectors read these. */
  sent?(name: SentField): AmqpValue;
}

/** How one copy of a message differs from the stored bytes. */
export interface MessageEdits {
  /** Application properties to set, by exact name; `undefined` removes one. */
  readonly user: ReadonlyMap<string, AmqpValue | undefined>;
  /** In the forms of `MessageFacts.system`. */
  readonly system: ReadonlyMap<SettableSystemProperty, AmqpValue>;
}

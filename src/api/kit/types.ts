/** The test kit's public types. */

import type { EventKind, FaultKind, FaultOperation } from "../../broker/testing/terms.ts";

export type { EventKind, FaultKind, FaultOperation };

/** A message as it stood at one moment. Looking at it locks nothing and counts no delivery. */
export interface TestMessage {
  /** Where it was, such as `orders`, `events/Subscriptions/audit` or `orders/$DeadLetterQueue`. */
  readonly entity: string;
  /** Parsed if it is JSON, else text, else a Buffer. A wait does not keep a body of more than 1 MiB. */
  // biome-ignore lint/suspicious/noExplicitAny: as in the SDK, so that a test can read `message.body.total`.
  readonly body: any;
  /** The body before parsing, if it is UTF-8. */
  readonly bodyText?: string;
  readonly messageId?: string;
  readonly correlationId?: string;
  readonly subject?: string;
  readonly contentType?: string;
  readonly to?: string;
  readonly replyTo?: string;
  readonly replyToSessionId?: string;
  readonly sessionId?: string;
  readonly partitionKey?: string;
  /** What JSON cannot hold exactly, such as a date or a very large integer, is text. */
  readonly applicationProperties: Readonly<Record<string, string | number | boolean | null>>;
  readonly sequenceNumber: number;
  /** How many deliveries had failed before, so 0 on the first. */
  readonly deliveryCount: number;
  readonly enqueuedTime?: Date;
  readonly scheduledEnqueueTime?: Date;
  readonly expiresAt?: Date;
  readonly deadLetterReason?: string;
  readonly deadLetterErrorDescription?: string;
  readonly deadLetterSource?: string;
}

export interface StoredMessage extends TestMessage {
  readonly state: "active" | "locked" | "deferred" | "scheduled";
}

/**
 * The fields that a message must have, or a function that decides. An object may have more keys than its
 * pattern, at any depth. A regular expression, a function or an `expect.any()` may stand for any value.
 */
export type MessageMatch =
  { readonly [Field in keyof TestMessage]?: unknown } | ((message: TestMessage) => unknown);

export interface WaitOptions {
  /** In real time: 3,000 if left out. With 0, only what has happened already counts. */
  readonly timeoutMs?: number;
}

export interface Wait extends WaitOptions {
  /** `sent` also covers what a rule routes, or another entity forwards, to the entity. */
  readonly event: EventKind;
  /** For any event but `sent`, a topic stands for its subscriptions too. */
  readonly entity: string;
  readonly match?: MessageMatch;
  /** How many such events to wait for: 1 if left out. */
  readonly count?: number;
}

export interface IdleOptions extends WaitOptions {
  /** Only these need be idle, as when nothing receives from the rest. */
  readonly entities?: readonly string[];
  /** How long nothing must have happened, which covers a handler's last send: 50 if left out. */
  readonly quietMs?: number;
}

/** One step of a message's life. */
export interface TraceEvent {
  /** The broker's time, in ISO 8601. */
  readonly time: string;
  readonly event: EventKind;
  readonly entity: string;
  readonly messageId: string | undefined;
  readonly sequenceNumber: number;
  readonly deliveryCount: number;
  /** The step in a sentence. */
  readonly text: string;
  /** With `routed`: the subscription's rules that matched. */
  readonly rules?: readonly string[];
  /** With `forwarded`. */
  readonly from?: string;
  /** With `deadLettered`. */
  readonly reason?: string;
  readonly description?: string;
  /** With `fault`. */
  readonly fault?: FaultKind;
}

/** With neither `count` nor `durationMs`, it lasts until it is removed or the namespace is reset. */
export interface NewFault {
  readonly kind: FaultKind;
  /** Every entity if left out. A topic stands for its subscriptions too. */
  readonly entity?: string;
  /** Left out, each messaging operation that the kind can strike; for `quotaExceeded`, `send`. */
  readonly operation?: FaultOperation | readonly FaultOperation[];
  /** How many times it strikes. */
  readonly count?: number;
  /** How long it lasts, by the brokers' clock. */
  readonly durationMs?: number;
  /** For `delay`: how long each operation waits, in real time. */
  readonly delayMs?: number;
}

export interface FaultView {
  readonly id: number;
  readonly kind: FaultKind;
  readonly entity: string | null;
  readonly operations: readonly FaultOperation[];
  readonly count: number | null;
  /** When it ends, in ISO 8601. */
  readonly until: string | null;
  readonly delayMs: number | null;
  /** How many times it has struck. */
  readonly hits: number;
  readonly isActive: boolean;
}

/** Its `hits` and `isActive` are always up to date. */
export interface FaultHandle extends FaultView {
  remove(): void;
}

/** These throw unless Busway was started with `faults: true`. */
export interface FaultControl {
  add(fault: NewFault): FaultHandle;
  /** Those that are spent too. */
  list(): FaultHandle[];
  clear(): void;
}

/** What a test can do with one namespace. The waits also find what has happened since the last reset. */
export interface TestKit {
  readonly faults: FaultControl;
  /** Removes all messages, session states, duplicate history, faults and traces. Receivers stay attached. */
  reset(): Promise<void>;
  /** What a queue, subscription or dead-letter queue holds, oldest first. */
  messages(entity: string, match?: MessageMatch): Promise<StoredMessage[]>;
  /** The same as `messages` for the entity's dead-letter queue. */
  deadLetters(entity: string, match?: MessageMatch): Promise<StoredMessage[]>;
  waitForSent(entity: string, match?: MessageMatch, options?: WaitOptions): Promise<TestMessage>;
  /** A receive-and-delete counts as a completion. */
  waitForCompleted(entity: string, match?: MessageMatch, options?: WaitOptions): Promise<TestMessage>;
  waitForDeadLettered(entity: string, match?: MessageMatch, options?: WaitOptions): Promise<TestMessage>;
  /** For any event, and any count of them. */
  waitFor(wait: Wait): Promise<TestMessage[]>;
  /** Until no message is active or locked. Scheduled and deferred messages and dead letters do not count. */
  waitForIdle(options?: IdleOptions): Promise<void>;
  /** The life of the message with this id, oldest step first. Without an id, that of all messages. */
  trace(messageId?: string): TraceEvent[];
}

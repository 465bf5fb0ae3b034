/** What the broker offers to the protocols that serve one request at a time. Refusals are `BuswayError`s. */

import type { AmqpValue } from "../amqp/values.ts";
import type { EntityDeclaration, EntityDescription } from "../resources/descriptions.ts";
import type { Address } from "../resources/paths.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";
import type { RuleDescription } from "../rules/description.ts";

export interface MessageCounts {
  /** Includes locked and deferred messages, as in Azure. */
  readonly active: number;
  readonly scheduled: number;
  readonly deadLetter: number;
  readonly transferDeadLetter: number;
  readonly total: number;
}

export interface EntityInfo {
  readonly description: EntityDescription;
  readonly createdAtMs: number;
  readonly updatedAtMs: number;
  /** Undefined until the entity is first used. */
  readonly accessedAtMs: number | undefined;
  /** Rises with each update. */
  readonly revision: number;
  readonly sizeInBytes: number;
  readonly counts: MessageCounts;
  /** These three are zero except on a topic. */
  readonly subscriptionCount: number;
  readonly sqlFilterCount: number;
  readonly correlationFilterCount: number;
}

export interface RuleInfo {
  readonly rule: RuleDescription;
  readonly createdAtMs: number;
}

export interface Page {
  readonly skip: number;
  readonly top: number;
}

/** Paths ignore case, lists are in order of name, and a change is durable when its promise resolves. */
export interface Administration {
  find(path: string): EntityInfo | undefined;
  list(kind: "queue" | "topic", page: Page): EntityInfo[];
  listSubscriptions(topicName: string, page: Page): EntityInfo[];
  create(declaration: EntityDeclaration): Promise<EntityInfo>;
  /** Replaces the description. */
  update(description: EntityDescription): Promise<EntityInfo>;
  delete(path: string): Promise<void>;
  /** Creates and updates, in any order, all or nothing. It deletes no entity and no message. */
  apply(declarations: readonly EntityDeclaration[]): Promise<void>;
  /** Throws if the declarations would take a count past these quotas. It changes nothing. */
  checkCounts(declarations: readonly EntityDeclaration[], quotas: Quotas): void;
  findRule(subscriptionPath: string, name: string): RuleInfo | undefined;
  listRules(subscriptionPath: string, page: Page): RuleInfo[];
  createRule(subscriptionPath: string, rule: RuleDescription): Promise<RuleInfo>;
  updateRule(subscriptionPath: string, rule: RuleDescription): Promise<RuleInfo>;
  deleteRule(subscriptionPath: string, name: string): Promise<void>;
}

export type ReceiveMode = "peekLock" | "receiveAndDelete";

export interface Settlement {
  readonly kind: "complete" | "abandon" | "defer" | "deadLetter" | "release";
  /** Merged into the application properties. A dead letter's reason and description travel here too. */
  readonly properties?: ReadonlyMap<string, AmqpValue>;
}

export interface ReceivedMessage {
  /** A whole AMQP message, with the broker's header and annotations. */
  readonly bytes: Buffer;
  readonly lockToken: string | undefined;
}

export interface ReceiveOptions {
  readonly mode: ReceiveMode;
  readonly count: number;
  /** How long to wait for the first message. With 0, only what is there now is returned. */
  readonly waitMs: number;
  /** Locks this session for the length of the call, or the next available one if null. */
  readonly sessionId?: string | null;
  /** Ends the wait early, as when the caller has gone. */
  readonly signal?: AbortSignal;
}

export interface PeekOptions {
  readonly fromSequenceNumber: bigint;
  /** At most the quota is returned, and fewer when they are large. */
  readonly count: number;
  readonly sessionId?: string;
}

export interface Messaging {
  /** Stores whole encoded AMQP messages, all or none. */
  send(address: Address, messages: readonly Buffer[]): Promise<void>;
  receive(address: Address, options: ReceiveOptions): Promise<ReceivedMessage[]>;
  peek(address: Address, options: PeekOptions): Promise<Buffer[]>;
  settle(address: Address, lockTokens: readonly string[], settlement: Settlement): Promise<void>;
  /** Returns the times at which the locks now end. */
  renewLocks(address: Address, lockTokens: readonly string[]): number[];
  /** Deletes unlocked active messages, oldest first, and returns how many. */
  deleteMessages(address: Address, options: { count: number; enqueuedBeforeMs: number }): Promise<number>;
  /** Atomically moves up to `count` of a queue's or subscription's dead letters back into it, as new. */
  resubmitDeadLetters(path: string, count: number): Promise<number>;
}

/** Searches a queue without locking, counting or changing anything. */

import { asText } from "../../amqp/values.ts";
import { decodeAmendments } from "../../message/amendments.ts";
import { decodePlainMessage, type ReceivedPlainMessage } from "../../message/plain-message.ts";
import { loadBodies } from "../browsing.ts";
import type { Context } from "../context.ts";
import { REASON_PROPERTY } from "../dead-letter-reasons.ts";
import { Delivery } from "../delivery.ts";
import { Lock } from "../locks.ts";
import { EntryState } from "../storage/entry.ts";
import type { Entry } from "../storage/run.ts";
import type { Table } from "../storage/table.ts";
import { TextSearch } from "./text-search.ts";
import { type Course, isPresent, walk } from "./walk.ts";

/** One request stops after this much, and says where the next is to go on. */
export const REQUEST_ENTRIES = 50_000;
const REQUEST_BYTES = 32 * 2 ** 20;
/** Bodies are read for this much at a time. Each also counts for the block that it may bring in. */
const STEP_BYTES = 256 * 1024;
const BODY_BYTES_MIN = 1024;
/** A list does not read a larger message unless it must search it. */
const LISTED_BYTES_MAX = 2 ** 20;

export const MESSAGE_STATES = ["active", "locked", "deferred", "scheduled"] as const;
export type InspectedState = (typeof MESSAGE_STATES)[number];

export interface MessageFilter {
  /** Is looked for in the body and in the properties, in any case. */
  readonly text?: string;
  readonly state?: InspectedState;
  readonly sessionId?: string;
  /** Of a dead letter. The empty text finds those that have none. */
  readonly reason?: string;
}

export interface InspectedMessage {
  readonly sequenceNumber: number;
  readonly state: InspectedState;
  readonly size: number;
  readonly enqueuedAtMs: number;
  readonly deliveryCount: number;
  /** Undefined where it was too large to be read for a list. */
  readonly content: ReceivedPlainMessage | undefined;
}

export interface Found {
  readonly messages: InspectedMessage[];
  readonly examined: number;
  /** Where to go on. Undefined at the end of the queue. */
  readonly next: number | undefined;
}

export function stateOf({ state, hold }: Entry): InspectedState {
  if (hold instanceof Lock) return "locked";
  if (state === EntryState.scheduled) return "scheduled";
  return state === EntryState.deferred ? "deferred" : "active";
}

/** The reason is among the amendments, so no body is read for it. */
export function reasonOf({ envelope }: Entry): string {
  return asText(decodeAmendments(envelope.amendments).user.get(REASON_PROPERTY)) ?? "";
}

/** With its content, the entry's block must be in memory. */
export function inspect(entry: Entry, hasContent: boolean): InspectedMessage {
  const { sequenceNumber, deliveryCount, envelope } = entry;
  const content = hasContent ? decodePlainMessage(Buffer.concat(new Delivery(entry).pieces())) : undefined;
  const { size, enqueuedAtMs } = envelope;
  return { sequenceNumber, state: stateOf(entry), size, enqueuedAtMs, deliveryCount, content };
}

export async function findMessages(
  context: Context,
  table: Table,
  request: Course & MessageFilter & { readonly count: number },
): Promise<Found> {
  const text = request.text === undefined ? undefined : new TextSearch(request.text);
  const isRead = ({ envelope }: Entry) => text !== undefined || envelope.size <= LISTED_BYTES_MAX;
  const messages: InspectedMessage[] = [];
  let [examined, readBytes] = [0, 0];

  const next = await walk(context, table, request, async (entries) => {
    const candidates: Entry[] = [];
    const room = text === undefined ? request.count - messages.length : Infinity;
    const stepEnd = readBytes + STEP_BYTES;
    let count = 0;
    for (; count < entries.length && candidates.length < room && readBytes < stepEnd; count++) {
      const entry = entries[count] as Entry;
      if (!passes(entry, request)) continue;
      candidates.push(entry);
      if (isRead(entry)) readBytes += Math.max(entry.envelope.size, BODY_BYTES_MIN);
    }
    await loadBodies(context, candidates.filter(isRead));

    for (const entry of candidates.filter(isPresent)) {
      if (text?.mayBeIn(entry.envelope) === false) continue;
      const message = inspect(entry, isRead(entry));
      if (text === undefined || text.isIn(message.content as ReceivedPlainMessage)) messages.push(message);
      if (messages.length < request.count) continue;
      count = entries.indexOf(entry) + 1;
      break;
    }
    examined += count;
    const isLast =
      messages.length === request.count || examined >= REQUEST_ENTRIES || readBytes >= REQUEST_BYTES;
    return { count, isLast };
  });
  return { messages, examined, next };
}

function passes(entry: Entry, { state, sessionId, reason }: MessageFilter): boolean {
  if (state !== undefined && stateOf(entry) !== state) return false;
  if (sessionId !== undefined && entry.envelope.sessionId !== sessionId) return false;
  return reason === undefined || reasonOf(entry) === reason;
}

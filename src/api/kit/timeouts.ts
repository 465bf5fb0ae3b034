/** A wait that times out says what was seen instead. */

import { inspect } from "node:util";
import type { Broker } from "../../broker/broker.ts";
import type { HistoryEvent } from "../../broker/testing/history.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import { printable } from "../../errors/resources.ts";
import { testingErrors } from "../../errors/testing.ts";
import { parseAddress } from "../../resources/paths.ts";
import { unknownEntity } from "./entities.ts";
import type { Matcher } from "./match.ts";
import { messageOfEvent } from "./test-message.ts";
import { historyOf, viewEvent } from "./trace.ts";
import type { EventKind, StoredMessage, TestMessage } from "./types.ts";

const EXAMINED_EVENTS_MAX = 1000;
const SHOWN_LINES_MAX = 10;
const SHOWN_LENGTH_MAX = 300;

export interface FailedWait {
  readonly event: EventKind;
  readonly entity: string;
  readonly count: number;
  readonly timeoutMs: number;
  /** As it was given. */
  readonly match: unknown;
  readonly isMatch: Matcher;
  /** Whether an event is of the right kind, in the right place. */
  isMeant(event: HistoryEvent): boolean;
}

export function waitTimedOut(broker: Broker, wait: FailedWait, foundCount: number): BuswayError {
  const { event, entity, count, timeoutMs, match, isMeant } = wait;
  const history = historyOf(broker);
  const recent = history.since(history.next - EXAMINED_EVENTS_MAX);
  const matching = new Set(recent.filter((one) => matchesQuietly(wait, one)).map(({ life }) => life));
  const elsewhere = recent.filter(({ life }) => matching.has(life));
  const others = history.since().filter((one) => isMeant(one) && !matching.has(one.life));
  const wanted = `${count === 1 ? "a message" : `${count} messages`}${match === undefined ? "" : ` like ${shown(match)}`}`;
  const path = parseAddress(entity).entity;

  const lines = [
    `Waited ${timeoutMs} ms for ${wanted} to be ${event} at '${entity}', and saw ${foundCount}.`,
  ];
  if (!broker.admin.find(path)) lines.push(unknownEntity(broker, path).message);
  const shownFields = typeof match === "object" && match !== null ? Object.keys(match) : [];
  lines.push(
    ...section(`Other messages ${event} there`, others, (one) => summary(messageOfEvent(one), shownFields)),
  );
  lines.push(...section("What happened to such messages", elsewhere, stepText));
  if (others.length + elsewhere.length === 0)
    lines.push(...section("What happened instead", recent, stepText));
  if (recent.length === 0)
    lines.push("No message has moved in this namespace since its start or its last reset.");
  if (history.forgottenCount > 0)
    lines.push(`The oldest ${history.forgottenCount} events have been forgotten.`);
  return timedOut(lines);
}

export function idleTimedOut(broker: Broker, timeoutMs: number, busy: readonly StoredMessage[]): BuswayError {
  const history = historyOf(broker);
  const holding = (message: StoredMessage) => {
    const count = broker.admin.find(message.entity)?.counts.active;
    return `${message.entity} holds ${count}. The first is ${message.state}: ${summary(message, [])}`;
  };
  return timedOut([
    `Waited ${timeoutMs} ms for all to be idle.`,
    ...section("Still busy", busy, holding),
    ...section("What happened last", history.since(history.next - SHOWN_LINES_MAX), stepText),
  ]);
}

function timedOut(lines: readonly string[]): BuswayError {
  return testingErrors.waitTimedOut(lines.map(printable).join("\n"));
}

/** A test's function was written for one entity's messages, and may throw on another's. */
function matchesQuietly({ isMatch }: FailedWait, event: HistoryEvent): boolean {
  try {
    return isMatch(messageOfEvent(event));
  } catch {
    return false;
  }
}

function section<Item>(title: string, items: readonly Item[], lineOf: (item: Item) => string): string[] {
  if (items.length === 0) return [];
  const part = items.length > SHOWN_LINES_MAX ? ` (the last ${SHOWN_LINES_MAX} of ${items.length})` : "";
  return [`${title}${part}:`, ...items.slice(-SHOWN_LINES_MAX).map((item) => `  ${cut(lineOf(item))}`)];
}

function stepText(event: HistoryEvent): string {
  const { messageId, entity, text } = viewEvent(event);
  return `${shown(messageId)} at ${entity}: ${text}`;
}

/** With the fields that the test asked about, so that the difference shows. */
function summary(message: TestMessage, fields: readonly string[]): string {
  const names = [...new Set(["messageId", ...fields, "body"])] as (keyof TestMessage)[];
  return shown(Object.fromEntries(names.map((name) => [name, message[name]])));
}

function shown(value: unknown): string {
  if (typeof value === "function") return cut(String(value).replace(/\s+/g, " "));
  return cut(
    inspect(value, { breakLength: Infinity, compact: true, depth: 4, maxStringLength: SHOWN_LENGTH_MAX }),
  );
}

function cut(text: string): string {
  return text.length > SHOWN_LENGTH_MAX ? `${text.slice(0, SHOWN_LENGTH_MAX)}...` : text;
}

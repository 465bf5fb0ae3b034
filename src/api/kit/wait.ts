/** Waits for events, those that have happened already included. */

import { covers } from "../../broker/testing/faults.ts";
import type { History, HistoryEvent } from "../../broker/testing/history.ts";
import { EVENT_KINDS, WAIT_TIMEOUT_MS, WAIT_TIMEOUT_MS_MAX } from "../../broker/testing/terms.ts";
import { readBetween, readChoice, Shape } from "../../resources/fields.ts";
import { type Address, parseAddress, pathKey } from "../../resources/paths.ts";
import { systemClock } from "../../time/clock.ts";
import { readSpanMs } from "./clock.ts";
import { type KitNamespace, readAddress } from "./entities.ts";
import { readMatch } from "./match.ts";
import { messageOfEvent } from "./test-message.ts";
import { waitTimedOut } from "./timeouts.ts";
import { historyOf } from "./trace.ts";
import type { EventKind, TestMessage } from "./types.ts";

const WAIT = new Shape("a wait", ["event", "entity", "match", "count", "timeoutMs"]);
const COUNT_MAX = 100_000;
const ARRIVALS: readonly EventKind[] = ["sent", "routed", "forwarded"];

export function readTimeoutMs(value: unknown = WAIT_TIMEOUT_MS): number {
  return readBetween("timeoutMs", readSpanMs("timeoutMs", value), 0, WAIT_TIMEOUT_MS_MAX);
}

/** It resolves once the last event is durable, so that whatever the test looks at next agrees with it. */
export async function waitFor(
  namespace: KitNamespace,
  input: unknown,
  signal?: AbortSignal,
): Promise<TestMessage[]> {
  const { broker } = namespace;
  const history = historyOf(broker);
  const fields = WAIT.read(input);
  const event = readChoice("event", WAIT.required(fields, "event"), EVENT_KINDS);
  const entity = readAddress(namespace, "entity", WAIT.required(fields, "entity"));
  const count = readBetween("count", fields.count ?? 1, 1, COUNT_MAX);
  const timeoutMs = readTimeoutMs(fields.timeoutMs);
  const isMatch = readMatch(fields.match);
  const isMeant = eventTest(event, parseAddress(entity));
  const untilMs = systemClock.now() + timeoutMs;

  let found: TestMessage[] = [];
  let { clearCount } = history;
  let from = 0;
  do {
    if (clearCount !== history.clearCount) found = [];
    clearCount = history.clearCount;
    const events = history.since(from).filter(isMeant);
    from = history.next;
    for (const one of events) {
      const message = messageOfEvent(one);
      if (!isMatch(message) || found.push(message) < count) continue;
      await broker.committed();
      return found;
    }
  } while (await nextEvent(history, untilMs, signal));
  const wait = { event, entity, count, timeoutMs, match: fields.match, isMatch, isMeant };
  throw waitTimedOut(broker, wait, found.length);
}

function eventTest(kind: EventKind, { entity, subqueue }: Address): (event: HistoryEvent) => boolean {
  // A message is dead-lettered in its entity, though a test may well name the queue that it goes to.
  const wantedSubqueue = kind === "deadLettered" ? "main" : subqueue;
  return (event) => {
    if (event.subqueue !== wantedSubqueue) return false;
    if (kind === "sent") return ARRIVALS.includes(event.kind) && pathKey(event.path) === pathKey(entity);
    return event.kind === kind && covers(entity, event.path);
  };
}

/** False if that time or the signal came first. It rejects when the namespace closes. */
export function nextEvent(
  history: History,
  untilMs: number,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  if (history.closedBy) return Promise.reject(history.closedBy);
  if (signal?.aborted || systemClock.now() >= untilMs) return Promise.resolve(false);
  return new Promise((resolve, reject) => {
    const end = (hasHappened: boolean) => {
      timer.cancel();
      stopWatching();
      signal?.removeEventListener("abort", giveUp);
      if (history.closedBy) reject(history.closedBy);
      else resolve(hasHappened);
    };
    const giveUp = () => end(false);
    const timer = systemClock.at(untilMs, giveUp);
    const stopWatching = history.onNext(() => end(true));
    signal?.addEventListener("abort", giveUp);
  });
}

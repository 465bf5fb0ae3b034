/** Waits until the receivers have dealt with everything. */

import type { Broker } from "../../broker/broker.ts";
import { allEntities } from "../../broker/refit.ts";
import { covers } from "../../broker/testing/faults.ts";
import type { History } from "../../broker/testing/history.ts";
import { readBetween, readList, Shape } from "../../resources/fields.ts";
import { barePath } from "../../resources/paths.ts";
import { systemClock } from "../../time/clock.ts";
import { readSpanMs } from "./clock.ts";
import { type KitNamespace, pathOf, readAddress, requireEntity } from "./entities.ts";
import { messagesIn } from "./look.ts";
import { idleTimedOut } from "./timeouts.ts";
import { historyOf } from "./trace.ts";
import type { StoredMessage } from "./types.ts";
import { nextEvent, readTimeoutMs } from "./wait.ts";

const IDLE = new Shape("a wait until idle", ["entities", "quietMs", "timeoutMs"]);
const QUIET_MS = 50;
const QUIET_MS_MAX = 60_000;
/** A reset or a deletion empties a queue without any event. */
const RECHECK_MS = 100;

export async function waitForIdle(
  namespace: KitNamespace,
  input: unknown = {},
  signal?: AbortSignal,
): Promise<void> {
  const { broker } = namespace;
  const history = historyOf(broker);
  const fields = IDLE.read(input);
  const named = readList("entities", fields.entities, (entity) =>
    barePath(readAddress(namespace, "entities", entity)),
  );
  for (const path of named) requireEntity(broker, path);
  const isWatched = (path: string) => named.length === 0 || named.some((entity) => covers(entity, path));
  const quietMs = readBetween("quietMs", readSpanMs("quietMs", fields.quietMs ?? QUIET_MS), 0, QUIET_MS_MAX);
  const timeoutMs = readTimeoutMs(fields.timeoutMs);
  const untilMs = systemClock.now() + timeoutMs;

  for (;;) {
    const from = history.next;
    const busy = await firstBusyMessages(broker, isWatched);
    const isStirred = () => history.since(from).some(({ path }) => isWatched(path));
    if (busy.length === 0 && (await staysQuiet(history, isStirred, quietMs, signal))) return;
    if (signal?.aborted || systemClock.now() >= untilMs) throw idleTimedOut(broker, timeoutMs, busy);
    if (!isStirred()) await nextEvent(history, Math.min(untilMs, systemClock.now() + RECHECK_MS), signal);
  }
}

async function staysQuiet(history: History, isStirred: () => boolean, quietMs: number, signal?: AbortSignal) {
  const untilMs = systemClock.now() + quietMs;
  while (!isStirred()) {
    if (!(await nextEvent(history, untilMs, signal))) return true;
  }
  return false;
}

/** One for each entity that is not idle. */
async function firstBusyMessages(
  broker: Broker,
  isWatched: (path: string) => boolean,
): Promise<StoredMessage[]> {
  const paths = allEntities(broker.admin)
    .filter(({ counts }) => counts.active > 0)
    .map(pathOf)
    .filter(isWatched);
  const busy: StoredMessage[] = [];
  for (const entity of paths) {
    // It may have been deleted while an earlier one was read.
    const first = broker.admin.find(entity) && (await firstBusyMessage(broker, entity));
    if (first) busy.push(first);
  }
  return busy;
}

async function firstBusyMessage(broker: Broker, entity: string): Promise<StoredMessage | undefined> {
  const address = { entity, subqueue: "main", isManagement: false } as const;
  for await (const message of messagesIn(broker, address, { count: 16 })) {
    if (message.state === "active" || message.state === "locked") return message;
  }
  return undefined;
}

import { setImmediate as nextTurn } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { systemClock } from "../../src/time/clock.ts";
import { Time } from "../simulation/time.ts";
import { idsOf, numbered, useRig } from "./rig.ts";

const HOUR_MS = 3_600_000;

afterEach(() => vi.useRealTimers());

function timerAfterJump(waitMs: number, jumpMs: number) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date", "performance"] });
  const task = vi.fn();
  systemClock.at(systemClock.now() + waitMs, task);
  vi.setSystemTime(Date.now() + jumpMs);
  return task;
}

// Commits, pacing and heartbeats wait on such timers, and would stop for as long as the clock went back.
test("setting the clock back does not lengthen a wait", () => {
  const task = timerAfterJump(100, -HOUR_MS);
  vi.advanceTimersByTime(99);
  expect(task).not.toHaveBeenCalled();
  vi.advanceTimersByTime(5);
  expect(task).toHaveBeenCalledOnce();
});

test("a wait ends within a minute of the clock being set past it", () => {
  const task = timerAfterJump(HOUR_MS, HOUR_MS);
  vi.advanceTimersByTime(60_000);
  expect(task).toHaveBeenCalledOnce();
});

/** A broker whose reads can be held back while something else happens. */
async function useSlowRig(queues) {
  const time = new Time();
  const rig = await useRig({ queues }, { clock: time });
  const connect = rig.disk.connect.bind(rig.disk);
  let gate: Promise<void> | undefined;
  rig.disk.connect = () => {
    const keyspace = connect();
    const gated = (read) => async (request) => {
      await gate;
      return read(request);
    };
    return { ...keyspace, get: gated(keyspace.get), range: gated(keyspace.range) };
  };
  await rig.restart();
  const holdReads = () => {
    let release: () => void;
    gate = new Promise((resolve) => {
      release = resolve;
    });
    return () => release();
  };
  const pass = async (durationMs) => {
    time.pass(durationMs);
    time.ring();
    for (let turns = 0; turns < 20; turns++) await nextTurn();
  };
  return { rig, time, holdReads, pass };
}

const UNIQUE = { name: "unique", requiresDuplicateDetection: true };
const SOURCE = { name: "source", forwardTo: "unique", maxDeliveryCount: 1, lockDuration: "PT5S" };

test("a pause while a message is being forwarded does not dead-letter it", async () => {
  const { rig, holdReads, pass } = await useSlowRig([UNIQUE, SOURCE]);
  await rig.broker.settled();
  const release = holdReads();
  await rig.send("source", numbered(2));
  await pass(0);
  await pass(6000);
  release();
  await rig.broker.settled();
  expect(idsOf(await rig.peekAll("unique"))).toEqual([0, 1]);
});

test.each([
  ["keeps the order", { maxDeliveryCount: 2 }, 0, "unique"],
  ["dead-letters nothing if it ends forwarding", { forwardTo: undefined }, 6000, "source"],
])("an update while a message is being forwarded %s", async (_, changes, pauseMs, home) => {
  const { rig, holdReads, pass } = await useSlowRig([UNIQUE, SOURCE]);
  await rig.broker.settled();
  const release = holdReads();
  await rig.send("source", numbered(1));
  await pass(0);
  const releaseLater = holdReads();
  await rig.send("source", numbered(1, {}, 1));
  await rig.declare({ queues: [UNIQUE, { ...SOURCE, ...changes }] });
  releaseLater();
  await pass(0);
  await pass(pauseMs);
  release();
  await rig.broker.settled();
  expect(idsOf(await rig.peekAll(home))).toEqual([0, 1]);
});

test("a message sent after the clock was set back is not expired by work that began before", async () => {
  const { rig, time, holdReads, pass } = await useSlowRig([{ name: "queue" }]);
  await rig.send("queue", [{ id: 0, timeToLiveMs: 1000 }]);
  const release = holdReads();
  await pass(1000);
  time.jump(-HOUR_MS);
  await rig.send("queue", [{ id: 1, timeToLiveMs: 60_000 }]);
  release();
  await rig.broker.settled();
  expect(idsOf(await rig.peekAll("queue"))).toContain(1);
});

test("an id is forgotten though the clock is set back while that is being done", async () => {
  const { rig, time, pass } = await useSlowRig([UNIQUE]);
  await rig.send("unique", numbered(1));
  const [idKey] = rig.disk.keysOf("u");
  rig.disk.reads = [];
  rig.disk.failsRead = () => {
    if (rig.disk.reads.splice(0).includes(idKey)) {
      time.jump(-HOUR_MS);
      rig.disk.failsRead = () => false;
    }
    return false;
  };
  await pass(HOUR_MS);
  await pass(2 * HOUR_MS);
  await rig.broker.settled();
  expect(rig.disk.keysOf("du")).toEqual([]);
});

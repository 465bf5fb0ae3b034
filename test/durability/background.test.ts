/** Work that no request drives must finish, in bounded steps, whatever else goes wrong. */

import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { parseAddress } from "../../src/resources/paths.ts";
import { MESSAGE_KEYS } from "./audit.ts";
import { idsOf, numbered, useRig } from "./rig.ts";

const QUEUE = { queues: [{ name: "q" }] };
const topicOf = (count) => ({
  topics: [{ name: "t", subscriptions: numbered(count).map(({ id }) => ({ name: `s${id}` })) }],
});

/** A receiver that stays attached and takes as many as it has credit for, as a link does. */
function listen(source) {
  const link = { credit: 0, sequenceNumbers: [] };
  const receiver = source.receive({
    mode: "receiveAndDelete",
    wants: () => link.credit > 0,
    deliver({ sequenceNumber }) {
      link.credit--;
      link.sequenceNumbers.push(sequenceNumber);
    },
    onClosed() {},
  });
  return (credit) => {
    link.credit += credit;
    receiver.wake();
    return link.sequenceNumbers;
  };
}

/** The most writes to runs that one commit has held. */
function watchRunWrites({ disk }) {
  const seen = { most: 0 };
  disk.fault = (writes) => {
    seen.most = Math.max(seen.most, [...writes.keys()].filter((key) => key[0] === "r").length);
  };
  return seen;
}

test("a receiver gets what lies behind a window of messages that expired while it had no credit", async () => {
  const rig = await useRig(QUEUE);
  const grant = listen(rig.broker.endpoint(parseAddress("q")));
  grant(1);
  await rig.broker.settled();
  await rig.send("q", [...numbered(9000, { timeToLiveMs: 1000 }), { id: 9000 }]);
  await rig.clock.advance(1000);
  const sequenceNumbers = grant(1);
  await rig.broker.settled();
  expect(sequenceNumbers).toEqual([1, 9001]);
});

test("a message that is given back does not overtake older ones that are still being read", async () => {
  const rig = await useRig(QUEUE);
  await rig.send("q", numbered(2));
  const [first, second] = await rig.receive("q", 2);
  await rig.settle("q", [first], "abandon");
  const receiving = rig.receive("q", 2);
  await rig.settle("q", [second], "abandon");
  expect(idsOf(await receiving)).toEqual([0, 1]);
});

test("a receiver of one thin session reads only a little ahead of itself", async () => {
  const rig = await useRig({ queues: [{ name: "q", requiresSession: true }] });
  await rig.send(
    "q",
    numbered(256 * 60).map(({ id }) => ({ id, sessionId: `s${id % 256}` })),
  );
  await rig.restart();
  const request = { sessionId: "s0", owner: {}, waitMs: 0 };
  const grant = listen(await rig.broker.endpoint(parseAddress("q")).acceptSession(request));
  for (let taken = 0; taken < 10; taken++) {
    grant(1);
    await rig.broker.settled();
  }
  expect(grant(0)).toHaveLength(10);
  expect(rig.disk.reads.filter((key) => key[0] === "r").length).toBeLessThan(30);
});

test("ids are forgotten in far fewer commits than brought them, so schedules are not held up", async () => {
  const rig = await useRig({ queues: [{ name: "q", requiresDuplicateDetection: true }] });
  for (const message of numbered(200)) await rig.send("q", [message]);
  const { commitCount } = rig.disk;
  await rig.clock.advance(3_600_000);
  expect(rig.disk.keysOf("du")).toEqual([]);
  expect(rig.disk.commitCount - commitCount).toBeLessThan(10);
});

test("a read that outlasts a refused transaction cannot bring a cancelled message back", async () => {
  const rig = await useRig(QUEUE);
  await rig.send("q", [{ id: 1, scheduledEnqueueTime: new Date(rig.clock.now() + 1000) }]);
  await rig.restart();
  await rig.broker.settled();
  const endpoint = rig.broker.endpoint(parseAddress("q"));
  const transaction = rig.broker.beginTransaction();
  await endpoint.cancelScheduled([1], transaction);
  await endpoint.cancelScheduled([999], transaction);
  // Its third read, of the block's usage, is made at once and answered late.
  const delays = [0, 0, 0, 0, 0, 200];
  rig.disk.delay = () => delays.shift() ?? 0;
  await expect(transaction.commit()).rejects.toThrow("999");
  await nextTurn();
  rig.disk.delay = () => 0;

  await endpoint.cancelScheduled([1]);
  for (let turns = 0; turns < 200; turns++) await nextTurn();
  await endpoint.cancelScheduled([1]);
  expect(rig.broker.admin.find("q").counts).toMatchObject({ scheduled: 0, total: 0 });
});

test("deleting a topic removes its subscriptions' messages a slice at a time", async () => {
  const rig = await useRig(topicOf(20));
  for (const message of numbered(30)) await rig.send("t", [message]);
  const runWrites = watchRunWrites(rig);
  await rig.broker.admin.delete("t");
  await rig.broker.settled();
  expect(rig.disk.keysOf(`${MESSAGE_KEYS}efn`)).toEqual([]);
  expect(runWrites.most).toBeLessThanOrEqual(32);
});

test("scheduled messages fan out a slice at a time", async () => {
  const rig = await useRig(topicOf(100));
  await rig.send("t", numbered(1500, { scheduledEnqueueTime: new Date(rig.clock.now() + 1000) }));
  const runWrites = watchRunWrites(rig);
  await rig.clock.advance(1000);
  expect(rig.broker.admin.find("t/Subscriptions/s99").counts.active).toBe(1500);
  expect(runWrites.most).toBeLessThan(200);
});

test("a deletion that a failed read stopped is tried again", async () => {
  const rig = await useRig(QUEUE);
  await rig.send("q", numbered(3));
  rig.disk.failsRead = () => true;
  await rig.broker.admin.delete("q");
  await rig.broker.settled();
  rig.disk.failsRead = () => false;
  await rig.clock.advance(60_000);
  expect(rig.disk.keysOf(`${MESSAGE_KEYS}en`)).toEqual([]);
});

test("forwarding that a failed read stopped starts again", async () => {
  const target = { name: "q", requiresDuplicateDetection: true };
  const rig = await useRig({ queues: [{ name: "from", forwardTo: "q" }, target] });
  await rig.broker.settled();
  rig.disk.failsRead = () => true;
  await rig.send("from", numbered(2100));
  await rig.broker.settled();
  rig.disk.failsRead = () => false;
  await rig.clock.advance(600_000);
  expect(rig.broker.admin.find("q").counts.active).toBe(2100);
});

test.each([
  ["damaged run", "r", Buffer.alloc(40)],
  ["lost run", "r", undefined],
  ["damaged block", "z", Buffer.alloc(40)],
])("a %s does not stop other entities' schedules", async (_, letter, damage) => {
  const rig = await useRig({ ...QUEUE, ...topicOf(1) });
  const inMs = (ms) => ({ scheduledEnqueueTime: new Date(rig.clock.now() + ms) });
  await rig.send("t", [{ id: 1, ...inMs(1000) }]);
  const [key] = rig.disk.keysOf(letter);
  const record = rig.disk.records.get(key);
  await rig.send("q", [{ id: 2, ...inMs(2000) }]);
  await rig.crash();
  await rig.disk.apply(new Map([[key, damage]]));
  await rig.open();
  await rig.clock.advance(2000);
  expect(idsOf(await rig.drain("q"))).toEqual([2]);
  expect(rig.logged[0].message).toContain("is damaged or missing");

  await rig.disk.apply(new Map([[key, record]]));
  await rig.clock.advance(60_000);
  expect(idsOf(await rig.drain("t/Subscriptions/s0"))).toEqual([1]);
  expect(rig.disk.keysOf(MESSAGE_KEYS)).toEqual([]);
});

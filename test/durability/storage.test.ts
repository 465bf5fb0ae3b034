import { expect, test, vi } from "vitest";
import { audit, MESSAGE_KEYS } from "./audit.ts";
import { idsOf, numbered, useRig } from "./rig.ts";

const QUEUE = { queues: [{ name: "q", maxMessageSizeInKilobytes: 8192 }] };
const NO_MEMORY = { budgets: { idleEntries: 0, cacheBytesMax: 0 } };
const LARGE = { id: 1, size: 5_000_000 };

function blockBytes({ disk }) {
  return disk.keysOf("yz").reduce((sum, key) => sum + disk.records.get(key).length, 0);
}

test("a fanned-out body is stored once, and goes with its last copy", async () => {
  const subscriptions = numbered(20).map(({ id }) => ({ name: `s${id}` }));
  const rig = await useRig({ topics: [{ name: "t", subscriptions }] });
  await rig.send("t", [{ id: 1, size: 100_000 }]);
  for (const { name } of subscriptions) {
    expect(Math.round(blockBytes(rig) / 1000)).toBe(100);
    expect(idsOf(await rig.drain(`t/Subscriptions/${name}`))).toEqual([1]);
  }
  expect(rig.disk.keysOf(MESSAGE_KEYS)).toEqual([]);
});

test.each([
  ["in memory", {}],
  ["on disk alone", NO_MEMORY],
])("a sparse block is repacked when its bytes are %s", async (_, options) => {
  const rig = await useRig(QUEUE, options);
  await rig.send("q", numbered(100, { size: 2000 }));
  const messages = await rig.receive("q", 100);
  await rig.broker.settled();
  const survivors = [0, 41, 99];
  rig.disk.reads = [];
  const completed = messages.filter(({ id }) => !survivors.includes(id));
  await rig.settle("q", completed);
  await rig.broker.settled();

  expect(rig.disk.reads).toEqual(options === NO_MEMORY ? rig.disk.keysOf("z") : []);
  expect(blockBytes(rig)).toBeLessThan(7000);
  audit(rig.disk);
  await rig.restart();
  const left = await rig.drain("q");
  expect(left.map(({ id, body }) => [id, body.length])).toEqual(survivors.map((id) => [id, 2000]));
});

test("a backlog beyond the lane's window and the cache drains whole and in order", async () => {
  const rig = await useRig(QUEUE, { budgets: { idleEntries: 1000, cacheBytesMax: 300_000 } });
  // A receiver that takes nothing keeps the lane open while it fills.
  rig.broker.endpoint({ entity: "q", subqueue: "main" }).receive({ wants: () => false, onClosed() {} });
  expect(await rig.receive("q", 1)).toEqual([]);
  const messages = numbered(12_000, { size: 100 });
  await rig.send("q", messages);
  await rig.broker.settled();
  rig.disk.reads = [];

  expect(idsOf(await rig.drain("q"))).toEqual(idsOf(messages));
  expect(new Set(rig.disk.reads.map((key) => key[0]))).toEqual(new Set("abrz"));
  expect(rig.disk.keysOf(MESSAGE_KEYS)).toEqual([]);
});

test("a start reads no message and writes nothing, and an idle namespace sets no timer", async () => {
  const rig = await useRig(QUEUE);
  await rig.send("q", numbered(1000));
  const { commitCount } = rig.disk;
  const setTimer = vi.spyOn(rig.clock, "at");
  rig.disk.reads = [];
  await rig.restart();
  await rig.broker.settled();

  expect(rig.broker.admin.find("q").counts.active).toBe(1000);
  // The next id, the last block's usage, the entity and its counts.
  expect(rig.disk.reads.map((key) => key[0]).sort()).toEqual([..."bemn"]);
  expect(rig.disk.commitCount).toBe(commitCount);
  expect(setTimer).not.toHaveBeenCalled();
});

test("a namespace that has finished its timed work sets no further timer", async () => {
  const rig = await useRig({ queues: [{ name: "q", requiresDuplicateDetection: true }] });
  await rig.send("q", [{ id: 1, timeToLiveMs: 1000 }, { id: 2 }]);
  await rig.settle("q", (await rig.receive("q", 2)).slice(1));
  await rig.clock.advance(3_600_000);
  expect(rig.disk.keysOf(MESSAGE_KEYS)).toEqual([]);

  const setTimer = vi.spyOn(rig.clock, "at");
  rig.disk.reads = [];
  await rig.clock.advance(365 * 86_400_000);
  expect([setTimer.mock.calls, rig.disk.reads]).toEqual([[], []]);
});

test("a large send that a crash cuts short leaves no chunks", async () => {
  const rig = await useRig(QUEUE);
  rig.disk.onCommitted = () => rig.disk.keysOf("y").length === 2 && rig.disk.cutPower();
  await expect(rig.send("q", [LARGE])).rejects.toMatchObject({ kind: "serverBusy" });
  expect(rig.disk.keysOf("y")).toHaveLength(2);

  rig.disk.onCommitted = () => {};
  await rig.restart();
  await rig.broker.settled();
  expect(rig.disk.keysOf(MESSAGE_KEYS)).toEqual([]);
  await rig.send("q", [LARGE]);
  await rig.restart();
  expect((await rig.drain("q")).map(({ body }) => body.length)).toEqual([LARGE.size]);
});

test("a deletion carries on after a crash, and spares a new entity of the same name", async () => {
  const rig = await useRig(QUEUE);
  for (const message of numbered(100)) await rig.send("q", [message]);
  rig.disk.onCommitted = () => rig.disk.keysOf("r").length < 100 && rig.disk.cutPower();
  await rig.broker.admin.delete("q");
  await rig.broker.settled();
  expect(rig.disk.keysOf("r").length).toBeGreaterThan(0);

  rig.disk.onCommitted = () => {};
  await rig.restart();
  expect(rig.broker.admin.find("q")).toBeUndefined();
  await rig.declare(QUEUE);
  await rig.send("q", [{ id: 500 }]);
  await rig.broker.settled();
  expect(idsOf(await rig.drain("q"))).toEqual([500]);
  expect(rig.disk.keysOf(`${MESSAGE_KEYS}e`)).toHaveLength(1);
});

const DAMAGES = {
  "a flipped bit": (record) => Buffer.from(record).fill(record[0] ^ 1, 0, 1),
  "a loss": () => undefined,
};
const RECORDS = { block: "z", chunk: "y", run: "r", "usage record": "b" };

test.each(Object.keys(DAMAGES).flatMap((damage) => Object.keys(RECORDS).map((record) => [damage, record])))(
  "%s of a %s is reported, delivers nothing, and spares other queues",
  async (damage, record) => {
    const rig = await useRig({ queues: [...QUEUE.queues, { name: "other" }] });
    await rig.send("q", [{ id: 1, size: 1_500_000 }]);
    await rig.send("other", [{ id: 2 }]);
    await rig.crash();
    const [key] = rig.disk.keysOf(RECORDS[record]);
    await rig.disk.apply(new Map([[key, DAMAGES[damage](rig.disk.records.get(key))]]));
    await rig.open();

    await expect(rig.receive("q", 1)).rejects.toThrow("is damaged or missing");
    expect(rig.logged[0].message).toContain("is damaged or missing");
    expect(idsOf(await rig.drain("other"))).toEqual([2]);
  },
);

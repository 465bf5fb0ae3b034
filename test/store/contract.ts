import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { contents, EVERYTHING, writes } from "./support.ts";

const LAST_KEYSPACE = 2 ** 32 - 1;
const LONGEST_KEY = "\xff".repeat(1024);

/** The tests that every store must pass. */
export function storeContract(useStore) {
  async function useKeyspace() {
    return (await useStore()).open(1);
  }

  test("puts, replaces and deletes", async () => {
    const keyspace = await useKeyspace();
    await keyspace.commit(writes({ a: "1", b: "2", empty: "" }));
    await keyspace.commit(writes({ a: "3", b: undefined, never: undefined }));
    await keyspace.commit(new Map());

    const values = await keyspace.get(["empty", "b", "a", "never"]);

    expect(values).toEqual([Buffer.alloc(0), undefined, Buffer.from("3"), undefined]);
  });

  test("orders keys as bytes, from the empty one to the longest", async () => {
    const keyspace = await useKeyspace();
    const ordered = ["", "\0", "\0\0", "\x04", "A", "a", "a\0", "\x7f", "\x80", "\xff", LONGEST_KEY];
    await keyspace.commit(new Map(ordered.toReversed().map((key) => [key, Buffer.alloc(1)])));

    const records = await keyspace.range(EVERYTHING);

    expect(records.map(({ key }) => key)).toEqual(ordered);
  });

  test.each([
    [{ from: "b", to: "d" }, "bc"],
    [{ from: "b", to: "d", reverse: true }, "cb"],
    [{ from: "aa", to: "dd", limit: 2 }, "bc"],
    [{ from: "aa", to: "dd", limit: 2, reverse: true }, "dc"],
    [{ from: "a", to: "z", limit: 0 }, ""],
    [{ from: "c", to: "c", reverse: true }, ""],
    [{ from: "d", to: "b" }, ""],
    [{ from: "d", to: "b", reverse: true }, ""],
  ])("the range %j holds %j", async (range, expected) => {
    const keyspace = await useKeyspace();
    await keyspace.commit(writes({ a: "", b: "", c: "", d: "", e: "" }));

    const records = await keyspace.range({ limit: 10, ...range });

    expect(records.map(({ key }) => key).join("")).toBe(expected);
  });

  test("takes bounds that are longer than any key", async () => {
    const keyspace = await useKeyspace();
    await keyspace.commit(writes({ [LONGEST_KEY]: "last" }));
    const justPast = LONGEST_KEY + "\0".repeat(5000);

    expect(await keyspace.range({ from: LONGEST_KEY, to: justPast, limit: 9, reverse: true })).toHaveLength(
      1,
    );
    expect(await keyspace.range({ from: justPast, to: `${justPast}z`, limit: 9 })).toEqual([]);
  });

  test("what was read stays valid after later reads, commits and the close", async () => {
    const store = await useStore();
    const keyspace = await store.open(1);
    // lmdb-js reads values of 16 MiB and more in another way.
    const stored = [10, 300_000, 17 * 2 ** 20].map((bytes, index) => Buffer.alloc(bytes, index + 1));
    const keys = ["a", "b", "c"];
    await keyspace.commit(new Map(keys.map((key, index) => [key, stored[index]])));

    const got = await keyspace.get(keys);
    const ranged = (await keyspace.range(EVERYTHING)).map(({ value }) => value);
    await keyspace.commit(writes({ a: "x", b: "y", c: undefined }));
    await keyspace.get(keys);
    await store.close();

    for (const values of [got, ranged]) {
      expect(values.map((value, index) => value.equals(stored[index]))).toEqual([true, true, true]);
    }
  });

  test("a commit resolves in a later turn of the event loop, and keeps no hold on its map", async () => {
    const keyspace = await useKeyspace();
    const map = writes({ b: "2" });
    let isResolved = false;
    const first = keyspace.commit(writes({ a: "1" })).then(() => {
      isResolved = true;
    });
    const second = keyspace.commit(map);
    map.clear();

    for (let microtask = 0; microtask < 100; microtask++) await undefined;

    expect(isResolved).toBe(false);
    await Promise.all([first, second]);
    expect(await contents(keyspace)).toEqual({ a: "1", b: "2" });
  });

  test("a read sees all or none of a commit in flight", async () => {
    const keyspace = await useKeyspace();
    const keys = Array.from({ length: 3000 }, (_, index) => `key${index}`);
    const counts = new Set();

    const committed = keyspace.commit(new Map(keys.map((key) => [key, Buffer.alloc(100)])));
    while (!counts.has(keys.length)) {
      counts.add((await keyspace.get(keys)).filter(Boolean).length);
      await nextTurn();
    }
    await committed;

    expect([...counts].filter((count) => count > 0)).toEqual([keys.length]);
  });

  test.each([
    ["too long", "k".repeat(1025)],
    ["not latin1", "\u0161"],
  ])("a key that is %s fails its whole commit and no other", async (reason, badKey) => {
    const store = await useStore();
    const keyspaces = await Promise.all([1, 2, 3].map((id) => store.open(id)));

    const outcomes = await Promise.allSettled([
      keyspaces[0].commit(writes({ a: "1" })),
      keyspaces[1].commit(writes({ before: "1", [badKey]: "2", after: "3" })),
      keyspaces[2].commit(writes({ c: "3" })),
    ]);

    expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect(await Promise.all(keyspaces.map(contents))).toEqual([{ a: "1" }, {}, { c: "3" }]);
    await expect(keyspaces[0].get([badKey])).rejects.toThrow(reason);
  });

  test("refuses a bound that is not latin1", async () => {
    const keyspace = await useKeyspace();
    await expect(keyspace.range({ from: "", to: "\uffff", limit: 1 })).rejects.toThrow("not latin1");
  });

  test.each([-1, 0.5, 2 ** 32, Number.NaN])("refuses keyspace %d", async (keyspaceId) => {
    const store = await useStore();
    await expect(store.open(keyspaceId)).rejects.toThrow("out of range");
    await expect(store.drop(keyspaceId)).rejects.toThrow("out of range");
  });

  test("a drop empties one keyspace, commits in flight included", async () => {
    const store = await useStore();
    const [neighbour, dropped] = await Promise.all([
      store.open(LAST_KEYSPACE - 1),
      store.open(LAST_KEYSPACE),
    ]);
    await neighbour.commit(writes({ [LONGEST_KEY]: "kept" }));
    const keys = ["", LONGEST_KEY, ...Array.from({ length: 2500 }, (_, index) => `key${index}`)];

    dropped.commit(new Map(keys.map((key) => [key, Buffer.alloc(1)])));
    await store.drop(LAST_KEYSPACE);

    expect(await contents(dropped)).toEqual({});
    expect(await contents(neighbour)).toEqual({ [LONGEST_KEY]: "kept" });
  });

  test("a snapshot keeps to one moment while commits go on", async () => {
    const store = await useStore();
    const [first, last] = await Promise.all([store.open(0), store.open(LAST_KEYSPACE)]);
    const keys = ["", ...Array.from({ length: 99 }, (_, index) => `key${index}`), LONGEST_KEY].sort();
    const fill = (byte) => new Map(keys.map((key) => [key, Buffer.alloc(10_000, byte)]));
    await Promise.all([last.commit(fill(1)), first.commit(fill(1))]);

    const seen = [];
    for await (const batch of store.snapshot()) {
      if (seen.length === 0) await Promise.all([first.commit(fill(2)), store.drop(LAST_KEYSPACE)]);
      seen.push(...batch.map(({ keyspaceId, key, value }) => [keyspaceId, key, value[0]]));
    }

    expect(seen).toEqual([0, LAST_KEYSPACE].flatMap((id) => keys.map((key) => [id, key, 1])));
  });

  test("a close waits for the commits in flight, and refuses what comes later", async () => {
    const store = await useStore();
    const keyspace = await store.open(1);
    const resolved = [];
    for (const key of ["a", "b", "c"]) keyspace.commit(writes({ [key]: "" })).then(() => resolved.push(key));

    await store.close();

    expect(resolved).toEqual(["a", "b", "c"]);
    await expect(keyspace.commit(writes({ d: "" }))).rejects.toThrow("closed");
    await expect(keyspace.get(["a"])).rejects.toThrow("closed");
    await expect(keyspace.range(EVERYTHING)).rejects.toThrow("closed");
    await expect(store.open(1)).rejects.toThrow("closed");
    await expect(store.drop(1)).rejects.toThrow("closed");
  });

  test("behaves like a sorted map for each keyspace", async () => {
    const store = await useStore();
    const ids = [0, 1, 256, LAST_KEYSPACE];
    const keyspaces = new Map(await Promise.all(ids.map(async (id) => [id, await store.open(id)])));
    const id = fc.constantFrom(...ids);
    const key = fc.string({ unit: fc.constantFrom("\0", "a", "\x80", "\xff"), maxLength: 4 });
    const value = fc
      .tuple(fc.constantFrom(0, 1, 30, 2100, 9000), fc.nat(255))
      .map(([bytes, fill]) => Buffer.alloc(bytes, fill));
    const entries = fc.array(fc.tuple(key, fc.option(value, { nil: undefined, freq: 3 })), { maxLength: 60 });
    const step = fc.record({
      dropped: fc.oneof({ arbitrary: fc.constant(undefined), weight: 5 }, id),
      commits: fc.array(fc.tuple(id, entries), { maxLength: 4 }),
      keys: fc.array(key),
      ranges: fc.array(fc.record({ from: key, to: key, limit: fc.nat(30), reverse: fc.boolean() })),
    });

    const property = fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (steps) => {
      await Promise.all(ids.map((id) => store.drop(id)));
      const models = new Map(ids.map((id) => [id, new Map()]));
      for (const { dropped, commits, keys, ranges } of steps) {
        if (dropped !== undefined) {
          await store.drop(dropped);
          models.get(dropped).clear();
        }
        await Promise.all(commits.map(([id, entries]) => keyspaces.get(id).commit(new Map(entries))));
        for (const [id, entries] of commits) {
          for (const [key, value] of entries) models.get(id).set(key, value?.toString("latin1"));
        }
        for (const id of ids) await expectToMatch(keyspaces.get(id), models.get(id), keys, ranges);
      }
    });
    await fc.assert(property, { seed: 20_240_611, numRuns: 40 });
  });
}

async function expectToMatch(keyspace, model, keys, ranges) {
  const values = await keyspace.get(keys);
  expect(values.map((value) => value?.toString("latin1"))).toEqual(keys.map((key) => model.get(key)));

  const sorted = [...model.keys()].filter((key) => model.get(key) !== undefined).sort();
  for (const range of [EVERYTHING, ...ranges]) {
    const within = sorted.filter((key) => range.from <= key && key < range.to);
    const expected = (range.reverse ? within.reverse() : within).slice(0, range.limit);
    const records = await keyspace.range(range);
    expect(records.map(({ key, value }) => [key, value.toString("latin1")])).toEqual(
      expected.map((key) => [key, model.get(key)]),
    );
  }
}

import fc from "fast-check";
import { expect, test } from "vitest";
import { SerialMap } from "../../src/broker/serial-map.ts";
import { range } from "./support.ts";

const byId = (left, right) => left.id - right.id;

function filled(count) {
  const map = new SerialMap();
  const items = range(count).map((id) => ({ id }));
  for (const item of items) map.add(item);
  return { map, items };
}

test("an empty map finds nothing", () => {
  const map = new SerialMap();
  expect([map.get(0), map.get(2 ** 31), map.values()]).toEqual([undefined, undefined, []]);
});

test.each([0, 2 ** 31 - 500, 2 ** 32 - 500, 2 ** 48 - 40_000])(
  "it agrees with a Map, from id %i",
  (firstId) => {
    const burst = fc.record({
      added: fc.nat(6000),
      keepsEvery: fc.constantFrom(1, 2, 16, 97, 1024, Infinity),
    });
    const agrees = fc.property(fc.array(burst, { maxLength: 6 }), (bursts) => {
      const map = new SerialMap();
      const model = new Map();
      let nextId = firstId;
      for (const { added, keepsEvery } of bursts) {
        for (const item of range(added).map(() => ({ id: nextId++ }))) {
          map.add(item);
          model.set(item.id, item);
        }
        for (const item of model.values()) {
          if ((item.id + 1) % keepsEvery === 0) continue;
          map.delete(item);
          model.delete(item.id);
        }
        const ids = range(nextId - firstId + 1).map((step) => firstId + step);
        expect(ids.filter((id) => map.get(id) !== model.get(id))).toEqual([]);
      }
      expect(map.size).toBe(model.size);
      expect(map.values().sort(byId)).toEqual([...model.values()]);
    });
    fc.assert(agrees, { seed: 20_300_101, numRuns: 8 });
  },
);

test("an id that shares its low 32 bits with an item's does not find it", () => {
  expect(filled(3).map.get(2 ** 32 + 1)).toBeUndefined();
});

test("an item that stays while many pass is still found, and costs no room", () => {
  const { map, items } = filled(1);
  for (let id = 1; id < 10_000; id++) {
    const item = { id };
    map.add(item);
    map.delete(item);
  }
  expect([map.get(0), map.slotCount]).toEqual([items[0], 16]);
});

test("a burst's room is given back, even while one item stays", () => {
  const { map, items } = filled(100_000);
  for (const item of items.slice(1)) map.delete(item);
  expect([map.values(), map.slotCount]).toEqual([[items[0]], 4096]);
});

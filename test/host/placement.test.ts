import fc from "fast-check";
import { expect, test } from "vitest";
import { Placement } from "../../src/host/cluster/placement.ts";

const node = (id, poolUnits = 16, isDraining = false) => ({
  id,
  poolUnits,
  isDraining,
  isTaking: !isDraining,
});
const tenant = (keyspaceId, units, ownerId, updatedAtMs = 0) => ({ keyspaceId, units, ownerId, updatedAtMs });

function homes(nodes, tenants) {
  const placement = new Placement(nodes, tenants);
  return tenants.map(({ keyspaceId }) => placement.homeOf(keyspaceId));
}

test.for([
  [
    "what fits stays, though another node is empty",
    [node("a"), node("b")],
    [tenant(1, 8, "a"), tenant(2, 8, "a")],
    "aa",
  ],
  ["the one that grew leaves", [node("a"), node("b")], [tenant(1, 16, "a", 9), tenant(2, 4, "a")], "ba"],
  ["it stays if no node has room", [node("a", 8), node("b", 8)], [tenant(1, 16, "a")], "a"],
  [
    "a dead node's are spread",
    [node("a"), node("b")],
    [tenant(1, 8, "c"), tenant(2, 8), tenant(3, 0)],
    "aba",
  ],
  ["a crowded node beats none", [node("a", 4)], [tenant(1, 4, "a"), tenant(2, 16)], "aa"],
  [
    "a draining node is emptied",
    [node("a", 16, true), node("b")],
    [tenant(1, 8, "a"), tenant(2, 0, "a")],
    "bb",
  ],
  ["but not into a full node", [node("a", 16, true), node("b", 4)], [tenant(1, 8, "a")], "a"],
  ["a draining node beats none", [node("a", 16, true)], [tenant(1, 8)], "a"],
  ["a starting node takes nothing", [{ ...node("a"), isTaking: false }, node("b", 1)], [tenant(1, 8)], "b"],
])("%s", ([, nodes, tenants, expected]) => {
  expect(homes(nodes, tenants).join("")).toBe(expected);
});

const IDS = ["a", "b", "c", "d"];
const clusters = fc.record({
  nodes: fc
    .array(fc.tuple(fc.constantFrom(4, 16, 32, Infinity), fc.boolean()), { minLength: 1, maxLength: 4 })
    .map((rows) => rows.map(([pool, isDraining], index) => node(IDS[index], pool, isDraining))),
  tenants: fc
    .array(fc.tuple(fc.constantFrom(0, 1, 2, 4, 8, 16), fc.constantFrom(...IDS, undefined), fc.nat(3)))
    .map((rows) => rows.map((row, index) => tenant(index + 1, ...row))),
});

test("every node comes to the same placement, in which each namespace has a home, and moves end", () => {
  const check = ({ nodes, tenants }) => {
    let placed = homes(nodes, tenants);
    expect(placed).not.toContain(undefined);
    expect(homes(nodes.toReversed(), tenants.toReversed()).toReversed()).toEqual(placed);
    const next = () =>
      homes(
        nodes,
        tenants.map((one, index) => ({ ...one, ownerId: placed[index] })),
      );
    for (let round = 0; round < 3; round++) placed = next();
    expect(next()).toEqual(placed);
  };
  fc.assert(fc.property(clusters, check), { seed: 11, numRuns: 300 });
});

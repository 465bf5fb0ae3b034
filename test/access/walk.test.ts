/**
 * Tries every route and operation with every kind of wrong credential, and then with the right ones. The lists come
 * from the tables that serve them, so one that is added is either tried at once or fails for lack of an entry here.
 */

import { expect, test } from "vitest";
import { MemoryStore } from "../../src/store/memory-store.ts";
import { faultyStore } from "../host/support.ts";
import { amqpOperations } from "./amqp-operations.ts";
import { hostOperations, watchRoutes } from "./host-operations.ts";
import { atomOperations, doorOperations, relayOperations, restOperations } from "./http-operations.ts";
import { useWorld } from "./world.ts";

const PLANTED = "/$busway/unguarded";

/** Returns the tries that did not end as expected, and the operation's name for each of all. */
async function walk(operations, which: "wrong" | "right", expected: string) {
  const surprises = [];
  const names = [];
  for (const { name, keys, right, entity, takesAnyRight, attempt } of operations) {
    for (const [what, credential] of Object.entries(await keys[which](right, entity))) {
      if (takesAnyRight && what.endsWith("too few rights")) continue;
      const outcome = await attempt(credential);
      if (outcome !== expected) surprises.push({ name, what, outcome });
      names.push(name);
    }
  }
  return { surprises, names };
}

test("every route and operation refuses each wrong credential, and admits the right ones", async () => {
  const routes = watchRoutes((app) => app.post(PLANTED, async () => "anyone"));
  const store = Object.assign(faultyStore(), { snapshot: () => new MemoryStore().snapshot() });
  const world = await useWorld({}, { store });
  const operations = [
    ...(await amqpOperations(world)),
    ...(await doorOperations(world)),
    ...restOperations(world),
    ...atomOperations(world),
    ...(await relayOperations(world)),
    // Last, since the right credential rotates keys and resets the namespace.
    ...(await hostOperations(world, routes)),
  ];

  let commits = 0;
  store.before = (operation) => {
    if (operation === "commit") commits++;
  };
  const wrong = await walk(operations, "wrong", "refused");
  // The planted route shows that one without a guard is found.
  const isPlanted = ({ name }) => name === `POST ${PLANTED}`;
  expect(wrong.surprises.filter(isPlanted)).toContainEqual(
    expect.objectContaining({ what: "no credential", outcome: "admitted" }),
  );
  expect(wrong.surprises.filter((surprise) => !isPlanted(surprise))).toEqual([]);
  expect(commits).toBe(0);

  const right = await walk(operations, "right", "admitted");
  expect(right.surprises).toEqual([]);
  expect(commits).toBeGreaterThan(0);
  const real = operations.filter((operation) => !isPlanted(operation));
  const tries = ({ names }) => names.filter((name) => !isPlanted({ name })).length;
  console.log(`${real.length} operations, ${tries(wrong)} wrong tries, ${tries(right)} right ones`);
}, 60_000);

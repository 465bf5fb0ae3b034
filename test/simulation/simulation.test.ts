import { expect, test } from "vitest";
import { livesToCatch } from "./catching.ts";
import { simulate } from "./simulation.ts";

test.each([2, 3, 4, 5])("every promise holds under random work and faults: seed %i", async (seed) => {
  await simulate(seed);
});

test("a seed gives the same history twice, and another seed a different one", async () => {
  const historyOf = async (seed) => {
    const events = [];
    const digest = await simulate(seed, { trace: (event) => events.push(event) });
    return { events, digest };
  };
  // Side by side, so that each has other work in its event loop too.
  const [first, other] = await Promise.all([historyOf(1), historyOf(6)]);
  expect(first.events.length).toBeGreaterThan(1000);
  expect(await historyOf(1)).toEqual(first);
  expect(other.digest).not.toBe(first.digest);
});

test("the model catches a send that is accepted before its commit", async () => {
  await livesToCatch("a send is accepted before its commit");
});

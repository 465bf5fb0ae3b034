/** A quick slice of the fuzzing. `npm run test:faults -- fuzz` runs far more, from a new seed. */

import { expect, test } from "vitest";
import { useAmqpTargets } from "./fuzz/amqp-targets.ts";
import { fuzz } from "./fuzz/fuzz.ts";
import { TEXT_TARGETS } from "./fuzz/text-targets.ts";
import { WIRE_TARGETS } from "./fuzz/wire-targets.ts";

/** Inputs that were all refused, or all taken, would have tried little. */
async function expectBothOutcomes(target, count) {
  const { taken, refused } = await fuzz(target, 1, count);
  expect(Math.min(taken, refused)).toBeGreaterThan(count / 20);
}

test.each(Object.entries({ ...TEXT_TARGETS, ...WIRE_TARGETS }))("%s are taken or refused", (_name, target) =>
  expectBothOutcomes(target, 300),
);

test.each(["AMQP frames", "AMQP messages"])("%s are taken or refused", async (name) =>
  expectBothOutcomes((await useAmqpTargets())[name], 150),
);

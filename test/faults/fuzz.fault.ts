/** The parsers that are Busway's own, on changed inputs: none may fail, take long or keep what it was given. */

import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { useAmqpTargets } from "../limits/fuzz/amqp-targets.ts";
import { fuzz } from "../limits/fuzz/fuzz.ts";
import { TEXT_TARGETS } from "../limits/fuzz/text-targets.ts";
import { WIRE_TARGETS } from "../limits/fuzz/wire-targets.ts";
import { figure, seed, sized } from "./support/run.ts";

const CASE_MS_MAX = 1000;
const GROWTH_MIB_MAX = 12;

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

function heapMib() {
  collectGarbage();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

async function check(name, target, count) {
  await target.tidy?.();
  const beforeMib = heapMib();
  // Past the cases that `npm test` runs.
  const { taken, refused, slowestMs, slowest } = await fuzz(target, seed + 1000, count);
  await target.tidy?.();
  const growthMib = heapMib() - beforeMib;
  const costs = `slowest ${slowestMs.toFixed(0)} ms, heap ${growthMib.toFixed(1)} MiB larger`;
  figure("fuzz", `${name}: ${taken} taken, ${refused} refused, ${costs}`);
  expect(slowestMs, slowest).toBeLessThan(CASE_MS_MAX);
  expect(growthMib).toBeLessThan(GROWTH_MIB_MAX);
}

test.each(Object.entries({ ...TEXT_TARGETS, ...WIRE_TARGETS }))("%s", (name, target) =>
  check(name, target, sized(50_000, 500)),
);

test.each(["AMQP frames", "AMQP messages"])("%s", async (name) =>
  check(name, (await useAmqpTargets())[name], sized(10_000, 200)),
);

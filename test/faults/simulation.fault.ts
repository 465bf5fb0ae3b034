import { afterEach, expect, test, vi } from "vitest";
import { livesToCatch } from "../simulation/catching.ts";
import { PLANTED_BUGS } from "../simulation/planted-bugs.ts";
import { LIFE_STEPS, simulate } from "../simulation/simulation.ts";
import { Tally } from "../simulation/tally.ts";
import { figure, isShort, seed, sized } from "./support/run.ts";

const STEPS = Number(process.env.BUSWAY_STEPS ?? sized(1_000_000, 10_000));

afterEach(() => vi.restoreAllMocks());

test("every promise holds, and every feature and fault occurs", async () => {
  const tally = new Tally();
  const lifeCount = Math.ceil(STEPS / LIFE_STEPS);
  for (let life = 0; life < lifeCount; life++) await simulate(seed + life, { tally });
  const counts = [...tally.counts].map(([name, count]) => `${String(count).padStart(10)}  ${name}\n`);
  figure(
    "simulation",
    `\n${counts.join("")}${lifeCount * LIFE_STEPS} steps in ${lifeCount} lives broke no promise`,
  );
  // The short form is too short for the rarest.
  if (!isShort) expect(tally.missing, "these never occurred").toEqual([]);
});

test.skipIf(isShort).each(Object.keys(PLANTED_BUGS))("a planted bug is caught: %s", async (name) => {
  console.log(`simulation: caught in life ${await livesToCatch(name)}: ${name}`);
});

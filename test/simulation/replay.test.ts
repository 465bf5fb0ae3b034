import { test } from "vitest";
import { simulate } from "./simulation.ts";

const { BUSWAY_LIFE } = process.env;

test.runIf(BUSWAY_LIFE)("one life, with every event printed", async () => {
  await simulate(Number(BUSWAY_LIFE), { trace: (event) => process.stdout.write(`${event}\n`) });
});

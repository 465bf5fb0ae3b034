/** Runs a target on seeded inputs. An input may be taken or refused; any other error is a fault. */

import { inspect } from "node:util";
import { BuswayError } from "../../../src/errors/busway-error.ts";
import { seededRandom } from "../../support/random.ts";

/**
 * `generate(random)` makes an input, and `run(input)` throws to refuse it. Each case has a seed of its own.
 * Returns how many were taken and refused, and the most processor time that one took.
 */
export async function fuzz({ generate, run }, firstSeed: number, count: number) {
  const result = { taken: 0, refused: 0, slowestMs: 0, slowest: "" };
  for (let seed = firstSeed; seed < firstSeed + count; seed++) {
    const input = generate(seededRandom(seed));
    const described = () => `case ${seed}: ${inspect(input, { depth: 8, maxStringLength: 2000 })}`;
    const before = process.cpuUsage();
    try {
      await run(input);
      result.taken++;
    } catch (error) {
      const isRefusal = error instanceof BuswayError && error.kind !== "internal";
      if (!isRefusal) throw new Error(`${error} in ${described()}`, { cause: error });
      result.refused++;
    }
    const ms = process.cpuUsage(before).user / 1000;
    if (ms > result.slowestMs) Object.assign(result, { slowestMs: ms, slowest: described() });
  }
  return result;
}

/** For a parser that refuses in some other way than by throwing. */
export const refusal = (reason: string) => new BuswayError("argument", reason);

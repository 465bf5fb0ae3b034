import { Violation } from "./model/violation.ts";
import { PLANTED_BUGS } from "./planted-bugs.ts";
import { simulate } from "./simulation.ts";

const LIVES_MAX = 100;

/** Plants a bug, and returns how many lives it took to see the promise broken that it should break. */
export async function livesToCatch(name: string): Promise<number> {
  const [promise, plant] = PLANTED_BUGS[name];
  plant();
  const others = new Set<string>();
  for (let seed = 1; seed <= LIVES_MAX; seed++) {
    try {
      await simulate(seed);
    } catch (error) {
      // A bug may break other promises as well.
      if (!(error instanceof Violation)) throw error;
      if (error.promise === promise) return seed;
      others.add(error.promise);
    }
  }
  throw new Error(`In ${LIVES_MAX} lives, '${promise}' was never broken. These were: [${[...others]}].`);
}

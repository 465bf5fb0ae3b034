/** The doors through which work enters a broker by itself: its timers, its commits and its reads. */

import type { Keyspace, Writes } from "../../store/store.ts";
import type { Clock } from "../../time/clock.ts";
import type { CpuBudget } from "./cpu-budget.ts";

/** Roughly what the store's thread spends. They only tilt the shares: what is shared out is measured. */
const COMMIT_WEIGHT_MS = 0.1;
const RECORD_WEIGHT_MS = 0.002;
const BYTE_WEIGHT_MS = 0.000_001;

export function meteredClock(clock: Clock, cpu: CpuBudget): Clock {
  return {
    now: () => clock.now(),
    at: (timeMs, task) =>
      clock.at(timeMs, () => {
        cpu.enter();
        return task();
      }),
  };
}

/** Background work goes one slice a commit, so holding commits back paces that too. */
export function meteredKeyspace(keyspace: Keyspace, cpu: CpuBudget): Keyspace {
  const enter = () => cpu.enter();

  // Added just before the caller's own, since one sync may finish the commits of many namespaces.
  function entering<Result>(result: Promise<Result>): Promise<Result> {
    result.then(enter, enter);
    return result;
  }

  function commit(writes: Writes): Promise<void> {
    enter();
    let bytes = 0;
    for (const value of writes.values()) bytes += value?.length ?? 0;
    cpu.addWeight(COMMIT_WEIGHT_MS + writes.size * RECORD_WEIGHT_MS + bytes * BYTE_WEIGHT_MS);
    cpu.noteCommitted(bytes);
    return keyspace.commit(writes);
  }

  return {
    room: keyspace.room,
    commit: (writes) =>
      entering(cpu.pacer.mustWait(false) ? cpu.turn(false).then(() => commit(writes)) : commit(writes)),
    get: (keys) => entering(keyspace.get(keys)),
    range: (range) => entering(keyspace.range(range)),
  };
}

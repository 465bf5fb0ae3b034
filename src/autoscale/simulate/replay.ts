/** Plays a load, minute by minute, against anything that chooses units. */

import { MINUTE_MS } from "../../time/units.ts";
import { type Load, UNIT_PERCENT } from "../loads/load.ts";
import { type Course, score } from "./score.ts";

/** What the namespace has reported. Only the minutes before the present one are filled. */
export interface Past {
  readonly startMs: number;
  readonly units: Uint8Array;
  /** Percent of the units held, so at most 100, and NaN in a gap. */
  readonly cpu: Float64Array;
  readonly cpuMaximum?: Float64Array;
  readonly memory?: Float64Array;
  readonly memoryMaximum?: Float64Array;
}

export interface Change {
  readonly to: number;
  /** Called only for a replay that someone reads. */
  describe(): { readonly profile: string; readonly reason: string };
}

export interface Controller {
  readonly initialUnits: number;
  /** Asked at the start of each minute. A change holds for that minute already. */
  next(minute: number, units: number): Change | undefined;
}

/** Begins one replay. To be fair, a policy reads nothing of the load that it could not know at the time. */
export type Policy = (past: Past, load: Load) => Controller;

export interface Step {
  readonly timeMs: number;
  readonly from: number;
  readonly change: Change;
}

export interface Replay extends Course {
  readonly initialUnits: number;
  readonly steps: readonly Step[];
}

const GAUGES = ["cpu", "cpuMaximum", "memory", "memoryMaximum"] as const;

/** The minutes before `scoreFrom` are played, so that a policy can learn from them, but are not scored. */
export function replay(load: Load, policy: Policy, scoreFrom = 0): Replay {
  const { startMs } = load;
  const { length } = load.cpu;
  const units = new Uint8Array(length);
  const gauges = GAUGES.flatMap((name) => {
    const needed = load[name];
    return needed ? [{ name, needed, shown: new Float64Array(length) }] : [];
  });
  const past = { startMs, units, ...Object.fromEntries(gauges.map(({ name, shown }) => [name, shown])) };
  const controller = policy(past as Past, load);

  const steps: Step[] = [];
  let held = controller.initialUnits;
  for (let minute = 0; minute < length; minute++) {
    const change = controller.next(minute, held);
    if (change && change.to !== held) {
      steps.push({ timeMs: startMs + minute * MINUTE_MS, from: held, change });
      held = change.to;
    }
    units[minute] = held;
    for (const { needed, shown } of gauges) {
      shown[minute] = Math.min((needed[minute] as number) / held, UNIT_PERCENT);
    }
  }
  return { initialUnits: controller.initialUnits, steps, units, ...score(load, units, scoreFrom) };
}

/** Adaptive mode in a replay. It sees each minute as that ends, and what exceeds the capacity as a backlog. */

import { MINUTE_MS } from "../../time/units.ts";
import { activeProfile } from "../decision/plan.ts";
import { needOf, UNIT_PERCENT } from "../loads/load.ts";
import type { Setting } from "../setting/setting.ts";
import type { Policy } from "../simulate/replay.ts";
import { changeOf, defaultUnits } from "../simulate/setting-policy.ts";
import { decideAdaptively } from "./decide-adaptively.ts";
import { demandWhenFull } from "./demand.ts";
import { Planner } from "./planner.ts";

export function adaptivePolicy(setting: Setting): Policy {
  return (_past, load) => {
    const planner = new Planner();
    const need = needOf(load);
    const first = load.startMs / MINUTE_MS;
    return {
      initialUnits: defaultUnits(activeProfile(setting, load.startMs)?.profile ?? setting.profiles[0]),
      next(minute, units) {
        if (minute > 0) {
          const last = need[minute - 1] as number;
          const unmet = last / (units * UNIT_PERCENT) - 1;
          planner.observe(first + minute - 1, unmet > 0 ? demandWhenFull(units, unmet) : last);
        }
        const decision = decideAdaptively(setting, planner, units, first + minute);
        return decision.scale && changeOf(decision);
      },
    };
  };
}

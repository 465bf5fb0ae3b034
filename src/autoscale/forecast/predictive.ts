/** Azure's predictive autoscale: the scale-out rules on CPU are applied to the forecast as well. */

import { findMetric, METRICS } from "../../metrics/catalogue.ts";
import { durationMs } from "../../resources/duration.ts";
import { MESSAGING_UNITS } from "../../resources/namespace.ts";
import { MINUTE_MS } from "../../time/units.ts";
import type { Decision } from "../decision/decision.ts";
import { fires } from "../decision/observe.ts";
import { activeProfile, type PlannedProfile, type PlannedRule } from "../decision/plan.ts";
import { sizeAtMost, stepOf } from "../decision/steps.ts";
import { UNIT_PERCENT } from "../loads/load.ts";
import type { Rule, Setting } from "../setting/setting.ts";
import { blockOf } from "./blocks.ts";
import type { Forecaster } from "./forecaster.ts";

const LOOK_AHEAD = "PT5M";

export function isPredictive({ predictiveAutoscalePolicy }: Setting): boolean {
  return predictiveAutoscalePolicy?.scaleMode === "Enabled";
}

/** A total or a count of percentages is not on the forecast's scale. */
export function appliesToForecast({ metricTrigger, scaleAction }: Rule): boolean {
  const { metricName, operator, statistic, timeAggregation } = metricTrigger;
  return (
    scaleAction.direction === "Increase" &&
    findMetric(metricName) === METRICS.NamespaceCpuUsage &&
    operator.startsWith("Greater") &&
    ![statistic, timeAggregation].some((each) => ["Sum", "Total", "Count"].includes(each))
  );
}

export class Predictor {
  readonly #setting: Setting;
  readonly #forecaster: Forecaster;
  readonly #minutesAhead: number;
  readonly #rules = new Map<PlannedProfile, PlannedRule[]>();

  constructor(setting: Setting, forecaster: Forecaster) {
    this.#setting = setting;
    this.#forecaster = forecaster;
    this.#minutesAhead =
      durationMs(setting.predictiveAutoscalePolicy?.scaleLookAheadTime ?? LOOK_AHEAD) / MINUTE_MS;
  }

  /**
   * It scales out further than the rules' decision, or holds back a scale-in that it would undo. A forecast is
   * never stale, so it waits for no cooldown.
   */
  amend(decision: Decision, nowMs: number): Decision {
    const planned = decision.profile && activeProfile(this.#setting, nowMs);
    if (!planned || !this.#forecaster.isReady || decision.reason.kind === "noSize") return decision;
    const largest = sizeAtMost(MESSAGING_UNITS, planned.profile.capacity.maximum);
    if (decision.to >= largest) return decision;

    const { from } = decision;
    const peak = this.#peakFrom(nowMs / MINUTE_MS);
    let amended = decision;
    for (const rule of this.#rulesOf(planned)) {
      const firesAt = (units: number) => fires(rule.trigger, Math.min(peak / units, UNIT_PERCENT));
      if (!firesAt(decision.to)) continue;
      const step = firesAt(from) ? (stepOf(rule.action, from, MESSAGING_UNITS) ?? from) : from;
      const to = Math.min(step, largest);
      if (to <= amended.to) continue;
      const projection = { rule: rule.index, units: decision.to, value: peak / decision.to };
      const scale = to === from ? undefined : { atMs: nowMs, cooldownMs: rule.cooldownMs };
      const reason = { kind: "forecast", projection, minutesAhead: this.#minutesAhead } as const;
      amended = { ...decision, to, reason, scale };
    }
    return amended;
  }

  #peakFrom(minute: number): number {
    let peak = 0;
    for (let block = blockOf(minute); block <= blockOf(minute + this.#minutesAhead); block++) {
      const load = this.#forecaster.forecast(block);
      if (load > peak) peak = load;
    }
    return peak;
  }

  #rulesOf(planned: PlannedProfile): PlannedRule[] {
    let rules = this.#rules.get(planned);
    if (!rules) {
      rules = planned.increases.filter(({ index }) =>
        appliesToForecast(planned.profile.rules[index] as Rule),
      );
      this.#rules.set(planned, rules);
    }
    return rules;
  }
}

/** Decisions as the history keeps them. */

import type { Run } from "../contract.ts";
import type { Decision } from "../decision/decision.ts";
import { explain, explainFailure } from "../decision/explain.ts";
import { fires } from "../decision/observe.ts";
import { displayName } from "../setting/companion-name.ts";

export function runOf(decision: Decision, nowMs: number): Run {
  const { from, to, reason, profile, observed } = decision;
  const rules = profile?.rules.slice(0, observed.length).map(({ metricTrigger, scaleAction }, index) => {
    const value = observed[index] as number;
    return {
      metric: metricTrigger.metricName,
      direction: scaleAction.direction,
      operator: metricTrigger.operator,
      threshold: metricTrigger.threshold,
      observed: Number.isNaN(value) ? null : value,
      fires: fires(metricTrigger, value),
    };
  });
  return {
    time: new Date(nowMs).toISOString(),
    outcome: to === from ? "stayed" : "scaled",
    reason: reason.kind,
    from,
    to,
    sentence: explain(decision),
    ...(profile && { profile: displayName(profile), rules }),
    ...(reason.kind === "cooldown" && { cooldownUntil: new Date(reason.untilMs).toISOString() }),
    ...(reason.kind === "flapping" && { projection: reason.projection }),
    ...(reason.kind === "scaleIn" && reason.avoided && { projection: reason.avoided }),
  };
}

export function failedRunOf(decision: Decision, nowMs: number, cause: string): Run {
  return { ...runOf(decision, nowMs), outcome: "failed", sentence: explainFailure(decision, cause) };
}

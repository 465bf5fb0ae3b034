/** Microsoft's advice on scaling a namespace, applied to a profile that has rules and room to move. */

import { findMetric, METRICS } from "../../metrics/catalogue.ts";
import { MINUTE_MS } from "../../time/units.ts";
import type { PlannedProfile, PlannedRule } from "../decision/plan.ts";
import { describeDuration } from "../setting/phrases.ts";
import { type Finding, warning } from "./finding.ts";
import { firesHigh, isLevel } from "./triggers.ts";

const MEMORY_OUT_PERCENT = 60;
const SCALE_IN_COOLDOWN_MINUTES = 30;
const METRIC_AGE_MINUTES = 5;
const METRIC_AGE = "Azure's metrics are 5 to 10 minutes old";

const RESOURCES = [
  { label: "CPU", metric: METRICS.NamespaceCpuUsage, out: "above 70", in: "below 30" },
  { label: "memory", metric: METRICS.NamespaceMemoryUsage, out: "above 60", in: "below 25" },
];

export function* checkAdvice(planned: PlannedProfile): Iterable<Finding> {
  yield* checkCoverage(planned);
  for (const rule of planned.increases) yield* checkScaleOut(rule);
  for (const rule of planned.decreases) yield* checkScaleIn(rule, planned.increases);
}

function* checkCoverage({ increases, decreases }: PlannedProfile): Iterable<Finding> {
  if (increases.length === 0) {
    const message = "No rule scales out, so the units only ever fall.";
    yield warning("no-scale-out", ["rules"], message, "Add rules with the direction Increase.");
  }
  if (decreases.length === 0) {
    const message = "No rule scales in, so units that are added are paid for until someone removes them.";
    yield warning("no-scale-in", ["rules"], message, "Add rules with the direction Decrease.");
  }
  for (const resource of RESOURCES) {
    const { label, metric } = resource;
    const watches = ({ trigger }: PlannedRule) => findMetric(trigger.metricName) === metric;
    const rulesTo = { out: increases, in: decreases };
    const lacking = (["out", "in"] as const).filter((way) => !rulesTo[way].some(watches));
    if (lacking.length === 0) continue;
    yield warning(
      `no-${label.toLowerCase()}-rule`,
      ["rules"],
      `No rule scales ${lacking.join(" or ")} on ${label}. Either CPU or memory can throttle a namespace, ` +
        "so Microsoft advises rules in both directions for both.",
      `On ${metric.name}, scale ${lacking.map((way) => `${way} ${resource[way]}`).join(" and ")}.`,
    );
  }
}

function* checkScaleOut({ index, trigger, action, cooldownMs }: PlannedRule): Iterable<Finding> {
  const isMemory = findMetric(trigger.metricName) === METRICS.NamespaceMemoryUsage;
  if (isMemory && isLevel(trigger) && firesHigh(trigger) && trigger.threshold > MEMORY_OUT_PERCENT) {
    yield warning(
      "late-memory-rule",
      ["rules", index, "metricTrigger", "threshold"],
      `The rule waits for ${trigger.threshold}% of memory, which can fill faster than a scale-out takes.`,
      `Scale out at ${MEMORY_OUT_PERCENT}%, as Microsoft advises.`,
    );
  }
  if (cooldownMs < METRIC_AGE_MINUTES * MINUTE_MS && action.type !== "ExactCount") {
    yield warning(
      "stale-metrics",
      ["rules", index, "scaleAction", "cooldown"],
      `${METRIC_AGE}. After a cooldown of ${describeDuration(action.cooldown)} the rule cannot yet see ` +
        "its own effect, and scales out again.",
      "Make the cooldown PT5M or longer.",
    );
  }
}

function* checkScaleIn(rule: PlannedRule, increases: readonly PlannedRule[]): Iterable<Finding> {
  const { index, trigger, action, windowMinutes, cooldownMs } = rule;
  const [quickest] = increases.toSorted((one, other) => one.windowMinutes - other.windowMinutes);
  if (quickest && windowMinutes <= quickest.windowMinutes) {
    yield warning(
      "short-scale-in-window",
      ["rules", index, "metricTrigger", "timeWindow"],
      `Scale-in looks at a window of ${describeDuration(trigger.timeWindow)}, and scale-out at ` +
        `${describeDuration(quickest.trigger.timeWindow)}. ${METRIC_AGE}, so scale-out must be quick, ` +
        "while a short lull should not remove units.",
      "Use a short window to scale out, such as PT5M, and a long one to scale in, such as PT30M.",
    );
  }
  if (cooldownMs <= SCALE_IN_COOLDOWN_MINUTES * MINUTE_MS) {
    yield warning(
      "short-scale-in-cooldown",
      ["rules", index, "scaleAction", "cooldown"],
      `The scale-in cooldown is ${describeDuration(action.cooldown)}. Units are billed by the hour, so ` +
        `scaling in soon saves little, and Microsoft advises more than ${SCALE_IN_COOLDOWN_MINUTES} minutes.`,
      "Make the cooldown PT35M or longer.",
    );
  }
}

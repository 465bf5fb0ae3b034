/** Searches for a better setting on one period of a load, and judges it on another. */

import { DAY_MINUTES, MINUTE_MS } from "../../time/units.ts";
import { checkSetting } from "../check/check.ts";
import { isPredictive } from "../forecast/predictive.ts";
import { withoutAdaptive } from "../setting/adaptive-tag.ts";
import type { Setting } from "../setting/setting.ts";
import type { Score } from "../simulate/score.ts";
import { settingPolicy } from "../simulate/setting-policy.ts";
import { composeSetting } from "./compose.ts";
import { frameOf } from "./frame.ts";
import { costRatio, excessOver, type Goal, isWorthIt, lossFor, MONTH_HOURS, tradeAt } from "./goal.ts";
import { CASES, type Outcome, outcomeOf } from "./outcome.ts";
import { Search, type Trial } from "./search.ts";
import { DAYS_MAX, type Part, split } from "./split.ts";
import type { Figures, Period, TuneRequest, Tuning } from "./tuning.ts";

/** Descents at these prices spread the trials along the whole trade-off. */
const PRICES = [20, 6, 2, 0.5];
const TRADE_OFF_ROWS = 8;
const DAYS_ADVISED = 14;

/** The same request gives the same answer. Progress is a share from 0 to 1. */
export function tune(request: TuneRequest, onProgress: (done: number) => void = () => {}): Tuning {
  const { present, load, options, nowMs } = request;
  const { predictiveAutoscalePolicy: _refusedByAzure, ...rulesOnly } = present.setting;
  const frame = frameOf(rulesOnly, load, options);
  const { fitted, heldOut, isShortened } = split(load);
  const judge = (setting: Setting, part: Part) =>
    outcomeOf(part.load, frame, (assumptions) => settingPolicy(setting, assumptions), part.from);

  onProgress(0);
  const presentFitted = judge(rulesOnly, fitted);
  const loss = lossFor(options, fitted, presentFitted);
  const search = new Search(frame, fitted.load);
  const losses = [...PRICES.map((price) => tradeAt(price, fitted)), loss];
  for (const [index, each] of losses.entries()) {
    onProgress((index + 1) / (losses.length + 1));
    search.descend(each);
  }
  const chosen = search.best(loss);
  const setting = composeSetting(frame, chosen.recipe, chosen.floors);

  const tunedFitted = judge(setting, fitted);
  const [before, after] = [judge(rulesOnly, heldOut), judge(setting, heldOut)];
  const verdict = verdictOf(options, heldOut, before, after);
  const miss = missOf(options, [fitted, tunedFitted], [heldOut, after]);
  const days = (fitted.minutesWithData + heldOut.minutesWithData) / DAY_MINUTES;
  const tags = withoutAdaptive(present.tags);
  const isRulesOnly = tags === present.tags && !isPredictive(present.setting);
  const tradeOff = tradeOffOf(search.frontier(), { ...chosen, ...tunedFitted }, fitted);
  const notes = [
    miss,
    headroomOf(tradeOff),
    Math.round(days) < DAYS_ADVISED &&
      `There is too little data to rely on: ${days.toFixed(1)} days, where ${DAYS_ADVISED} would show each weekday twice.`,
    isShortened && `Only the last ${DAYS_MAX} days of the load were used.`,
    !isRulesOnly &&
      "Azure has no adaptive or predictive scaling for a namespace, so both settings were judged by their rules, and the tuned one has only rules.",
    ...frame.notes,
  ];
  onProgress(1);
  return {
    resource: { ...present, tags, setting },
    verdict,
    summary: summaryOf(verdict, before, after),
    meetsGoal: miss === false,
    fitted: periodOf(fitted, presentFitted, tunedFitted),
    heldOut: periodOf(heldOut, before, after),
    tradeOff,
    settingsTried: search.trialCount,
    notes: notes.filter((note) => note !== false),
    findings: checkSetting({ setting }, { nowMs }).findings,
  };
}

function verdictOf(goal: Goal, part: Part, before: Outcome, after: Outcome): Tuning["verdict"] {
  const beats = (one: Outcome, other: Outcome) =>
    costRatio(one, other) <= 1 && one.worst.overloadedMinutes <= other.worst.overloadedMinutes;
  if (beats(before, after)) return "present-is-better";
  if (beats(after, before)) return "better";
  return isWorthIt(goal, part, before, after) ? "trade-off" : "present-is-better";
}

function missOf(goal: Goal, fitted: [Part, Outcome], heldOut: [Part, Outcome]): string | false {
  const misses = ([part, { worst }]: [Part, Outcome]) => excessOver(goal, part, worst) > 0;
  const limit = goal.budget === undefined ? "tolerance" : "budget";
  if (misses(fitted))
    return `No setting that was tried meets the ${limit} within the bounds. This is the nearest.`;
  return (
    misses(heldOut) &&
    `The setting meets the ${limit} on the data that it was fitted to, but not on the rest.`
  );
}

/** The table alone would make the choice look like a mistake. */
function headroomOf(rows: Tuning["tradeOff"]): string | false {
  const chosen = rows.find(({ isChosen }) => isChosen) as Figures;
  const cheaper = rows.find(
    ({ overloadedMinutes }) => overloadedMinutes <= chosen.overloadedMinutes,
  ) as Figures;
  const saving = Math.round(100 * (1 - cheaper.unitHours / chosen.unitHours));
  return (
    saving > 0 &&
    `A setting that costs ${saving}% less overloaded no more on the fitted data, but leaves less room for a busier week. ` +
      `For the least cost, give a tolerance for overload of ${chosen.overloadedPercent}%.`
  );
}

function summaryOf(verdict: Tuning["verdict"], before: Outcome, after: Outcome): string {
  const percent = Math.round(100 * (costRatio(after, before) - 1));
  const cost = percent === 0 ? "about the same" : `${Math.abs(percent)}% ${percent > 0 ? "more" : "less"}`;
  const figures =
    `On data that it was not fitted to, and at worst, the tuned setting costs ${cost}, and its overloaded minutes are ` +
    `${after.worst.overloadedMinutes} against ${before.worst.overloadedMinutes}.`;
  return verdict === "present-is-better"
    ? `The present setting is better, or as good: keep it. ${figures}`
    : figures;
}

function periodOf(part: Part, present: Outcome, tuned: Outcome): Period {
  const timeOf = (minute: number) => new Date(part.load.startMs + minute * MINUTE_MS).toISOString();
  return {
    from: timeOf(part.from),
    until: timeOf(part.load.cpu.length),
    present: figuresOf(present.worst, part),
    tuned: figuresOf(tuned.worst, part),
    cases: CASES.map((assumptions, index) => ({
      ...assumptions,
      present: figuresOf(present.scores[index] as Score, part),
      tuned: figuresOf(tuned.scores[index] as Score, part),
    })),
  };
}

/** A few rows, spread evenly over the costs, each with less overload than the last. */
function tradeOffOf(frontier: readonly Trial[], chosen: Trial, part: Part): Tuning["tradeOff"] {
  const costOf = ({ worst }: Trial) => worst.unitHours;
  const byCost = frontier.toSorted((one, other) => costOf(one) - costOf(other));
  const step = (costOf(byCost.at(-1) as Trial) - costOf(byCost[0] as Trial)) / TRADE_OFF_ROWS;
  const rows: Trial[] = [];
  for (const trial of byCost) {
    const last = rows.at(-1);
    if (last && trial.worst.overloadedMinutes >= last.worst.overloadedMinutes) continue;
    if (!last || costOf(trial) - costOf(last) >= step || trial === byCost.at(-1)) rows.push(trial);
  }
  return [...rows.filter((trial) => costOf(trial) !== costOf(chosen)), chosen]
    .sort((one, other) => costOf(one) - costOf(other))
    .map((trial) => ({ ...figuresOf(trial.worst, part), isChosen: trial === chosen }));
}

function figuresOf(score: Score, { hours, minutesWithData }: Part): Figures {
  return {
    ...score,
    unitHoursPerMonth: Math.round((score.unitHours * MONTH_HOURS) / hours),
    overloadedPercent: Number(((100 * score.overloadedMinutes) / minutesWithData).toFixed(3)),
  };
}

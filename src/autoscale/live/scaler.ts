/** One run of the loop: feeds `decide`, changes the units, and records what happened. */

import { BuswayError, toBuswayError } from "../../errors/busway-error.ts";
import type { Sample } from "../../metrics/repeats.ts";
import { minuteOf } from "../../metrics/series.ts";
import { MINUTE_MS } from "../../time/units.ts";
import type { AutoscaleContext, Run, SavedSetting } from "../contract.ts";
import { decide } from "../decision/decide.ts";
import type { Decision, LastScale } from "../decision/decision.ts";
import { planOf } from "../decision/plan.ts";
import { isPredictive, Predictor } from "../forecast/predictive.ts";
import { noticesOf } from "../notifications/notices.ts";
import type { Outbox } from "../notifications/outbox.ts";
import { isAdaptive } from "../setting/adaptive-tag.ts";
import { cooldownReadingOf } from "../setting/cooldown-tag.ts";
import { type Learning, lastCallOfHour } from "./learning.ts";
import { readMetrics } from "./read-metrics.ts";
import { type Records, STATE_KEY } from "./records.ts";
import type { RunHistory } from "./run-history.ts";
import { failedRunOf, runOf } from "./runs.ts";

export interface ScalerState {
  readonly lastScale?: LastScale;
  /**
   * The units are stored with the namespace, in another commit. This is written before that one, so that a
   * crash after it loses neither the cooldown, the history nor the notifications.
   */
  readonly intent?: { readonly run: Run; readonly scale: LastScale };
}

export interface ScalerParts {
  readonly context: AutoscaleContext;
  readonly records: Records;
  readonly history: RunHistory;
  readonly outbox: Outbox;
  readonly learning: Learning;
}

export interface Outlook {
  /** A time at which to run besides each minute: the end of a cooldown, or of the billed hour. */
  readonly soonerMs?: number;
  readonly steady?: SteadyRun;
}

/** If the metrics have stood still since `sinceMs`, then while they do, each run before `untilMs` is the same. */
export interface SteadyRun {
  readonly run: Run;
  readonly sinceMs: number;
  readonly untilMs: number;
}

export class Scaler {
  readonly #parts: ScalerParts;
  #state: ScalerState;

  constructor(parts: ScalerParts, state: ScalerState) {
    this.#parts = parts;
    this.#state = state;
  }

  async run(saved: SavedSetting): Promise<Outlook> {
    const { context, history, learning } = this.#parts;
    await this.finishScale(saved);
    const nowMs = context.metrics.clock.now();
    const { units, tier } = context.namespace();
    if (units === undefined) {
      const sentence = `Nothing is scaled, since the namespace is ${tier} and only Premium has units.`;
      const time = new Date(nowMs).toISOString();
      await history.add({ time, outcome: "stayed", reason: "notPremium", from: 0, to: 0, sentence });
      return {};
    }

    // A clock that was set back, or that ran fast before a restart, must not lengthen the cooldown.
    const { lastScale } = this.#state;
    if (lastScale && lastScale.atMs > nowMs) this.#state = { lastScale: { ...lastScale, atMs: nowMs } };
    if (isAdaptive(saved.tags)) {
      const decision = await learning.adapt(saved.setting, units, nowMs);
      if (decision) await this.#carryOut(saved, decision, nowMs);
      return nowMs < lastCallOfHour(nowMs) ? { soonerMs: lastCallOfHour(nowMs) } : {};
    }
    const { decision, sinceMs } = await this.#byRules(saved, units, nowMs);
    const run = await this.#carryOut(saved, decision, nowMs);
    if (decision.reason.kind === "cooldown") return { soonerMs: decision.reason.untilMs };
    if (decision.scale || sinceMs === undefined) return {};
    return { steady: { run, sinceMs, untilMs: planOf(saved.setting).schedule.at(nowMs).untilMs } };
  }

  /** Records the last run again for each minute from the one time until the other. */
  repeat(run: Run, fromMs: number, endMs: number): void {
    const { context, history } = this.#parts;
    const time = new Date(endMs - MINUTE_MS).toISOString();
    history.addRepeats({ ...run, time }, (endMs - fromMs) / MINUTE_MS);
    context.metrics.sampleEachMinute(samplesOf(run), minuteOf(fromMs), minuteOf(endMs));
  }

  /** Records the intended change if it was made, and forgets it if not. */
  async finishScale(saved: SavedSetting): Promise<void> {
    const { context, history, outbox } = this.#parts;
    const { intent, lastScale } = this.#state;
    if (!intent) return;
    const { run, scale } = intent;
    if (context.namespace().units !== run.to) return this.#save({ lastScale });

    const state = { lastScale: scale };
    await outbox.add(noticesOf(saved, run, context), (changes) =>
      history.add(run, [[STATE_KEY, state], ...changes]),
    );
    this.#state = state;
    context.log.info({ namespace: context.namespace().name, from: run.from, to: run.to }, run.sentence);
  }

  async #byRules({ setting, tags }: SavedSetting, units: number, nowMs: number) {
    const { context, learning } = this.#parts;
    const state = { units, lastScale: this.#state.lastScale, cooldownReading: cooldownReadingOf(tags) };
    const metrics = await readMetrics(setting, context, nowMs);
    const decision = decide(setting, state, metrics, nowMs);
    if (!isPredictive(setting)) return { decision, sinceMs: metrics.sinceMs };
    return { decision: new Predictor(setting, await learning.forecaster(nowMs)).amend(decision, nowMs) };
  }

  async #carryOut(saved: SavedSetting, decision: Decision, nowMs: number): Promise<Run> {
    const run = runOf(decision, nowMs);
    for (const sample of samplesOf(run)) this.#parts.context.metrics.sample(...sample);
    if (decision.scale) await this.#scale(saved, decision, { run, scale: decision.scale });
    else await this.#parts.history.add(run);
    return run;
  }

  async #scale(
    saved: SavedSetting,
    decision: Decision,
    intent: Required<ScalerState>["intent"],
  ): Promise<void> {
    const { context, history } = this.#parts;
    const { name } = context.namespace();
    await this.#save({ ...this.#state, intent });
    context.metrics.add("ScaleActionsInitiated", 1, {
      ScaleDirection: decision.to > decision.from ? "Increase" : "Decrease",
    });
    try {
      await context.setUnits(name, decision.to);
    } catch (error) {
      // A stop, or the move that the new units cause, ends the wait for a change that has been made.
      if (context.namespace().units === decision.to) return this.finishScale(saved);
      const cause = toBuswayError(error).withoutSubCode;
      const run = failedRunOf(decision, intent.scale.atMs, cause);
      const fields = { namespace: name, ...(!(error instanceof BuswayError) && { err: error }) };
      if (!history.isRepeat(run)) context.log.warn(fields, run.sentence);
      await history.add(run);
    }
    await this.finishScale(saved);
  }

  async #save(state: ScalerState): Promise<void> {
    await this.#parts.records.commit([[STATE_KEY, state]]);
    this.#state = state;
  }
}

function samplesOf({ from, rules = [] }: Run): Sample[] {
  const samples: Sample[] = [["ObservedCapacity", from]];
  for (const { metric, direction, observed, threshold } of rules) {
    if (observed !== null) samples.push(["ObservedMetricValue", observed, { MetricTriggerSource: metric }]);
    samples.push(["MetricThreshold", threshold, { MetricTriggerRule: `${metric} ${direction}` }]);
  }
  return samples;
}

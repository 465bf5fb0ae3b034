/** Keeps one namespace's setting, and runs it each minute while it is enabled. Changes and runs take turns. */

import { isDeepStrictEqual } from "node:util";
import { autoscaleErrors } from "../../errors/autoscale.ts";
import { hostErrors } from "../../errors/host.ts";
import { OneAtATime } from "../../time/one-at-a-time.ts";
import { DAY_MS } from "../../time/units.ts";
import type {
  AutoscaleContext,
  DeliveryReport,
  Explanation,
  HistoryEntry,
  HistoryQuery,
  NewSetting,
  Run,
  SavedSetting,
} from "../contract.ts";
import { planOf } from "../decision/plan.ts";
import { type ForecastView, viewForecast } from "../forecast/view.ts";
import { testNoticesOf } from "../notifications/notices.ts";
import { Outbox } from "../notifications/outbox.ts";
import { displayName } from "../setting/companion-name.ts";
import { checkFit } from "../setting/fit.ts";
import { countUnits } from "../setting/phrases.ts";
import { adopt } from "./adopt.ts";
import { Learning } from "./learning.ts";
import { Pace } from "./pace.ts";
import { type Records, SETTING_KEY, STATE_KEY } from "./records.ts";
import { RunHistory } from "./run-history.ts";
import { Scaler, type ScalerState } from "./scaler.ts";

const YEAR_MS = 366 * DAY_MS;

export class Autoscaler {
  saved: SavedSetting | undefined;
  readonly #context: AutoscaleContext;
  readonly #history: RunHistory;
  readonly #outbox: Outbox;
  readonly #scaler: Scaler;
  readonly #learning: Learning;
  readonly #turns = new OneAtATime();
  readonly #pace: Pace;
  #abandonChange: (() => void) | undefined;
  #isClosed = false;

  private constructor(context: AutoscaleContext, records: Records, history: RunHistory, state: ScalerState) {
    const setUnits = (name: string, units: number) => this.#untilClosed(() => context.setUnits(name, units));
    this.#context = context;
    this.#history = history;
    this.#learning = new Learning(context.metrics);
    this.#outbox = new Outbox(context, records, {
      isStillWanted: (url) =>
        this.saved?.setting.notifications.some(({ webhooks }) =>
          webhooks.some((each) => each.serviceUri === url),
        ) ?? false,
      onGivenUp: (sentence) =>
        this.#takeTurn(() => history.add(this.#event("undelivered", "notification", sentence))),
    });
    this.#scaler = new Scaler(
      { context: { ...context, setUnits }, records, history, outbox: this.#outbox, learning: this.#learning },
      state,
    );
    this.#pace = new Pace(context.metrics, this.#scaler, () => this.#takeTurn(() => this.#evaluate()));
  }

  static async open(context: AutoscaleContext, records: Records): Promise<Autoscaler> {
    const state = (await records.get<ScalerState>(STATE_KEY)) ?? {};
    const autoscaler = new Autoscaler(context, records, await RunHistory.open(records), state);
    autoscaler.saved = await records.get<SavedSetting>(SETTING_KEY);
    await autoscaler.#outbox.load();
    return autoscaler;
  }

  start(): Promise<void> {
    this.#outbox.resume();
    return this.#takeTurn(() => this.#evaluate());
  }

  put(input: NewSetting): Promise<string[]> {
    return this.#inTurn(async () => {
      const { saved, warnings } = await adopt(input, this.saved, this.#context);
      const sentence = `The setting '${saved.name}' was saved${saved.setting.enabled ? "" : ", and is disabled"}.`;
      if (!isDeepStrictEqual(saved, this.saved))
        await this.#replace(saved, this.#event("changed", "saved", sentence));
      await this.#evaluate();
      return warnings;
    });
  }

  setEnabled(enabled: boolean): Promise<void> {
    return this.#inTurn(async () => {
      const saved = this.#required();
      if (saved.setting.enabled === enabled) return;
      if (enabled) checkFit(saved.setting, this.#context.namespace());
      const reason = enabled ? "enabled" : "disabled";
      await this.#replace(
        withEnabled(saved, enabled),
        this.#event("changed", reason, `The setting was ${reason}.`),
      );
      await this.#evaluate();
    });
  }

  scaleManually<Result>(change: () => Promise<Result>): Promise<Result> {
    return this.#inTurn(async () => {
      const from = this.#context.namespace().units ?? 0;
      const result = await this.#untilClosed(change);
      const to = this.#context.namespace().units ?? 0;
      if (this.saved && (this.saved.setting.enabled || from !== to)) {
        const sentence = `Set to ${countUnits(to)} by hand. The setting is kept, and is disabled until it is enabled again.`;
        await this.#replace(withEnabled(this.saved, false), {
          ...this.#event("changed", "manual", sentence),
          from,
        });
      }
      return result;
    });
  }

  delete(): Promise<void> {
    return this.#inTurn(() => {
      const sentence = `The setting '${this.#required().name}' was deleted.`;
      return this.#replace(undefined, this.#event("changed", "deleted", sentence));
    });
  }

  history(query: HistoryQuery): Promise<HistoryEntry[]> {
    this.#pace.catchUp();
    return this.#history.list(query);
  }

  async explain(atMs?: number): Promise<Explanation> {
    const last = async (...outcomes: Run["outcome"][]) =>
      (await this.history({ untilMs: atMs, outcomes, top: 1 }))[0] ?? null;
    return {
      run: await last("scaled", "failed", "stayed", "changed"),
      lastScale: await last("scaled"),
      nextProfile: atMs === undefined ? this.#nextProfile() : null,
    };
  }

  forecast(): Promise<ForecastView> {
    return this.#inTurn(async () => {
      const nowMs = this.#context.metrics.clock.now();
      return viewForecast(await this.#learning.forecaster(nowMs), nowMs);
    });
  }

  async testNotifications(): Promise<DeliveryReport[]> {
    const notices = testNoticesOf(this.#required(), this.#context);
    if (notices.length === 0) throw autoscaleErrors.noNotifications();
    return this.#outbox.tryOnce(notices);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#pace.stop();
    this.#abandonChange?.();
    await this.#outbox.close();
    await this.#takeTurn(() => this.#history.save()).catch((error) => this.#report(error));
  }

  async #evaluate(): Promise<void> {
    this.#pace.stop();
    if (this.#isClosed || !this.saved?.setting.enabled) return;
    const nowMs = this.#context.metrics.clock.now();
    const outlook = await this.#scaler.run(this.saved).catch((error) => this.#report(error));
    if (!this.#isClosed) this.#pace.follow(nowMs, outlook);
  }

  async #replace(saved: SavedSetting | undefined, event: Run): Promise<void> {
    if (this.saved) await this.#scaler.finishScale(this.saved);
    await this.#history.add(event, [[SETTING_KEY, saved]]);
    this.saved = saved;
    this.#pace.stop();
  }

  /** Changes of a namespace queue behind its closing, which waits for us. So we cannot wait for them then. */
  #untilClosed<Result>(change: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#abandonChange = () => reject(this.#refusalOnceClosed());
      if (this.#isClosed) this.#abandonChange();
      else change().then(resolve, reject);
    });
  }

  #takeTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.#turns.run(() => {
      this.#pace.catchUp();
      return task();
    });
  }

  #inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.#takeTurn(() => (this.#isClosed ? Promise.reject(this.#refusalOnceClosed()) : task()));
  }

  #refusalOnceClosed(): Error {
    return hostErrors.namespaceUnavailable(this.#context.namespace().name);
  }

  #nextProfile(): Explanation["nextProfile"] {
    const setting = this.saved?.setting;
    const next =
      setting?.enabled && planOf(setting).schedule.nextChange(this.#context.metrics.clock.now(), YEAR_MS);
    if (!next) return null;
    const profile = setting.profiles[next.profile];
    return { name: profile ? displayName(profile) : null, time: new Date(next.fromMs).toISOString() };
  }

  #event(outcome: Run["outcome"], reason: Run["reason"], sentence: string): Run {
    const { units = 0 } = this.#context.namespace();
    const time = new Date(this.#context.metrics.clock.now()).toISOString();
    return { time, outcome, reason, from: units, to: units, sentence };
  }

  #required(): SavedSetting {
    if (!this.saved) throw autoscaleErrors.noSetting(this.#context.namespace().name);
    return this.saved;
  }

  #report(err: unknown): undefined {
    this.#context.log.error({ namespace: this.#context.namespace().name, err }, "An autoscale run failed.");
  }
}

function withEnabled(saved: SavedSetting, enabled: boolean): SavedSetting {
  return { ...saved, setting: { ...saved.setting, enabled } };
}

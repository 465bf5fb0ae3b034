/** One namespace's quotas while it runs: the limits in force, their peaks, and what they have refused. */

import type { BuswayError } from "../../errors/busway-error.ts";
import { type Log, silentLog } from "../../log.ts";
import { type Clock, systemClock } from "../../time/clock.ts";
import type { Tier } from "../descriptions.ts";
import { type Excess, explain, type NamedPlan } from "./explain.ts";
import { Gauge } from "./gauge.ts";
import { type Limit, type Limits, limitOf, limitsOf } from "./limits.ts";
import { DEFAULT_PRESET, type QuotaPreset } from "./packs.ts";
import { QUOTA_NAMES, type QuotaName, quotaLabel } from "./table.ts";

const REFUSALS_KEPT = 50;
/** A warning about the same thing is not repeated sooner, unless its limit has changed. */
const WARNING_PAUSE_MS = 10 * 60_000;
const WARNINGS_KEPT = 1000;

/** The refusals by one quota of one subject. */
export interface Refusals {
  readonly quota: QuotaName;
  readonly subject: string | undefined;
  readonly count: number;
  readonly lastAtMs: number;
  readonly lastMessage: string;
}

export interface QuotaServices {
  readonly realClock?: Clock;
  readonly log?: Log;
  /** For a namespace that has none of its own. */
  readonly quotaPreset?: QuotaPreset;
}

export class Quotas {
  plan: NamedPlan;
  limits: Limits;
  readonly serverPreset: QuotaPreset;
  readonly gauges: Readonly<Record<QuotaName, Gauge>>;
  readonly realClock: Clock;
  readonly #log: Log;
  readonly #watchers = new Set<() => void>();
  /** The latest comes last. */
  readonly #refusals = new Map<string, Refusals>();
  readonly #warnedAtMs = new Map<string, number>();
  /** Whose refusals these are: the running namespace's, if this is only a plan for it. */
  #keeper: Quotas = this;

  constructor(plan: NamedPlan, services: QuotaServices = {}) {
    this.realClock = services.realClock ?? systemClock;
    this.#log = services.log ?? silentLog;
    this.serverPreset = services.quotaPreset ?? DEFAULT_PRESET;
    const onNearLimit = this.#warnNearLimit.bind(this);
    this.gauges = Object.fromEntries(
      QUOTA_NAMES.map((name) => [name, new Gauge(name, onNearLimit)]),
    ) as Quotas["gauges"];
    this.plan = plan;
    this.limits = this.#setGauges();
  }

  /** Takes effect at once, and on nothing that exists already. */
  update(plan: NamedPlan): void {
    this.plan = plan;
    this.limits = this.#setGauges();
    for (const watcher of this.#watchers) watcher();
  }

  /** For checking a change before it is made. What they refuse is listed and logged here. */
  forPlan(plan: NamedPlan): Quotas {
    const planned = new Quotas(plan, { quotaPreset: this.serverPreset });
    planned.#keeper = this.#keeper;
    return planned;
  }

  /** Returns the way to stop watching. */
  watch(onUpdated: () => void): () => void {
    this.#watchers.add(onUpdated);
    return () => this.#watchers.delete(onUpdated);
  }

  limitOf(name: QuotaName): Limit {
    return limitOf(this.plan, name, this.serverPreset);
  }

  note(name: QuotaName, use: number, subject?: string): void {
    this.gauges[name].note(use, subject);
  }

  /** Adds the quota's particulars to Azure's refusal, and remembers it. */
  refusal(name: QuotaName, excess: Excess | number, error: BuswayError): BuswayError {
    const particulars = typeof excess === "number" ? { use: excess } : excess;
    error.append(explain(this.plan, this.serverPreset, name, particulars));
    this.#keeper.#keep(name, particulars.subject, error);
    return error;
  }

  /** The latest first. */
  get refusals(): Refusals[] {
    return [...this.#refusals.values()].reverse();
  }

  #keep(name: QuotaName, subject: string | undefined, error: BuswayError): void {
    const key = `${name} ${subject}`;
    const count = (this.#refusals.get(key)?.count ?? 0) + 1;
    const refusals = {
      quota: name,
      subject,
      count,
      lastAtMs: this.realClock.now(),
      lastMessage: error.message,
    };
    remember(this.#refusals, key, refusals, REFUSALS_KEPT);
    // Closing what is idle is routine, and the SDKs open it again by themselves.
    const isRoutine = name.startsWith("idle");
    if (!isRoutine && this.#isWarningDue(`refused ${name} ${this.limits[name]}`)) {
      this.#log.warn(this.#logFields(name, subject), `A request was refused. ${error.message}`);
    }
  }

  #setGauges(): Limits {
    const limits = limitsOf(this.plan, this.serverPreset);
    for (const name of QUOTA_NAMES) this.gauges[name].limit = limits[name];
    return limits;
  }

  #warnNearLimit(name: QuotaName, use: number, limit: number, subject: string | undefined): void {
    if (!this.#isWarningDue(`near ${name} ${limit} ${subject}`)) return;
    const who = subject === undefined ? `The namespace '${this.plan.name}'` : `'${subject}'`;
    const share = limit > 0 ? `${Math.floor((100 * use) / limit)}% of` : "more than";
    this.#log.warn(
      { ...this.#logFields(name, subject), use, limit },
      `${who} uses ${share} its quota '${quotaLabel(name)}'. See: busway quota -n ${this.plan.name}`,
    );
  }

  #isWarningDue(key: string): boolean {
    const nowMs = this.realClock.now();
    if (nowMs - (this.#warnedAtMs.get(key) ?? -Infinity) < WARNING_PAUSE_MS) return false;
    remember(this.#warnedAtMs, key, nowMs, WARNINGS_KEPT);
    return true;
  }

  #logFields(name: QuotaName, entity: string | undefined) {
    return { namespace: this.plan.name, quota: quotaLabel(name), entity };
  }
}

/** A file of thousands of entities asks for the same ones each time. */
const OF_TIER = new Map<Tier, Quotas>();

/** Azure's own figures, for checking what belongs to no running namespace. */
export function quotasOfTier(tier: Tier, name?: string): Quotas {
  const last = OF_TIER.get(tier);
  const quotas = last && last.plan.name === name ? last : new Quotas({ tier, name, isFixed: true });
  OF_TIER.set(tier, quotas);
  return quotas;
}

/** Puts the value last, and forgets the first when there are too many. */
function remember<Value>(map: Map<string, Value>, key: string, value: Value, countMax: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > countMax) map.delete(map.keys().next().value as string);
}

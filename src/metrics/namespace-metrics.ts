/** One namespace's metrics: records them, closes each minute that had news, and answers queries. */

import type { Log } from "../log.ts";
import type { Keyspace } from "../store/store.ts";
import type { Clock, Timer } from "../time/clock.ts";
import {
  type Dimensions,
  findMetric,
  isByEntity,
  METRICS,
  type Metric,
  type NameOfKind,
} from "./catalogue.ts";
import { DAYS_KEPT, History } from "./history.ts";
import { Lifetime } from "./lifetime.ts";
import type { Shelf } from "./pages.ts";
import { type MetricQuery, type MetricResult, metricNamed, Selection } from "./query.ts";
import { Reduction } from "./reduction.ts";
import { Events, Levels } from "./running-minute.ts";
import { getOrAdd, MINUTE_MS, minuteOf, type SeriesKey, type Summary, seriesKey } from "./series.ts";

/** Divides a minute, so that a collection never spans two. */
const COLLECTION_MS = 5_000;
/** While connections are open, a crash forgets at most this much of their time. */
const HEARTBEAT_MS = 60 * MINUTE_MS;

export interface MetricsOptions {
  readonly clock: Clock;
  /** The clock is manual or sped up. */
  readonly isSimulated: boolean;
  /** For the history by entity. */
  readonly historyBytesMax: number;
  readonly log: Log;
  namespaceName(): string;
}

export class NamespaceMetrics {
  readonly clock: Clock;
  readonly lifetime = new Lifetime();
  readonly #options: MetricsOptions;
  readonly #events = new Map<Metric, Events>();
  readonly #levels = new Map<Metric, Levels>();
  #history: History | undefined;
  /** The latest time seen. It never falls, though the wall clock may. */
  #timeMs: number;
  #hasNews = false;
  #collectors: (() => void)[] = [];
  #isCollecting = false;
  #timer: Timer | undefined;
  #wakeAtMs = Number.POSITIVE_INFINITY;
  #saved: Promise<void> = Promise.resolve();
  #isSaveWaiting = false;

  constructor(options: MetricsOptions) {
    this.clock = options.clock;
    this.#options = options;
    this.#timeMs = options.clock.now();
  }

  /** Call it before anything is recorded. */
  async open(keyspace: Keyspace): Promise<void> {
    const { isSimulated, historyBytesMax: bytesMax } = this.#options;
    const onDamage = (error: unknown) => this.#warn(error, "Some of the stored metrics are unreadable.");
    const history = new History(keyspace, { isSimulated, bytesMax, onDamage }, this.#timeMs);
    const stored = await history.load(this.#timeMs);
    this.#history = history;

    // Transient levels were left by a crash, and are ended when the last was heard of them.
    this.#timeMs = Math.min(history.state.savedAtMs, this.#timeMs);
    for (const [name, series, value] of stored) {
      const metric = findMetric(name) as Metric;
      this.levelsOf(metric).values.set(series, value);
      if (!metric.isTransient) continue;
      this.levelsOf(metric).set(series, undefined, this.#timeMs);
      this.#hasNews = true;
    }
    this.#catchUp();
    this.#schedule();
  }

  add(name: NameOfKind<"counter">, amount: number, dimensions?: Dimensions): void {
    if (amount > 0) this.#addEvent(METRICS[name], amount, dimensions);
  }

  sample(name: NameOfKind<"sample">, value: Summary, dimensions?: Dimensions): void {
    this.#addEvent(METRICS[name], value, dimensions);
  }

  /** The value holds until the next is set. Undefined begins a gap. */
  set(name: NameOfKind<"level">, value: number | undefined, dimensions?: Dimensions): void {
    const levels = this.levelsOf(METRICS[name]);
    const series = seriesKey(METRICS[name], dimensions);
    if (levels.values.get(series) === value) return;
    this.#noteNews();
    levels.set(series, value, this.#timeMs);
  }

  /** These are all the entities. One that has no level yet has been at zero, and any other is gone. */
  resumeLevels(name: NameOfKind<"level">, entityNames: ReadonlySet<string>): void {
    const { values } = this.levelsOf(METRICS[name]);
    for (const EntityName of values.keys()) {
      if (!entityNames.has(EntityName)) this.set(name, undefined, { EntityName });
    }
    for (const entityName of entityNames) if (!values.has(entityName)) values.set(entityName, 0);
  }

  /**
   * For what is counted elsewhere in plain fields: calls back once, within seconds and before any query. What
   * the collector records is dated to this call.
   */
  collectSoon(collector: () => void): void {
    this.#noteNews();
    this.#collectors.push(collector);
    this.#schedule();
  }

  /** Brings the running minute up to the present. */
  collect(): void {
    this.#collect();
    this.#catchUp();
  }

  eventsOf(metric: Metric): Events {
    return getOrAdd(this.#events, metric, () => new Events(metric));
  }

  levelsOf(metric: Metric): Levels {
    return getOrAdd(this.#levels, metric, () => new Levels(metric));
  }

  async query(query: MetricQuery): Promise<MetricResult> {
    const metric = metricNamed(query.metric);
    const selection = new Selection(metric, query);
    const { needsEntities } = selection;
    const shelf = needsEntities ? "e" : shelfOfTotals(metric);
    this.collect();

    const nowMinute = minuteOf(this.#timeMs);
    const { sinceMinute = nowMinute, entitiesSinceMinute = 0 } = this.#history?.state ?? {};
    const oldestMinute = nowMinute - DAYS_KEPT[shelf] * 24 * 60;
    const knownSince = Math.max(sinceMinute, oldestMinute, needsEntities ? entitiesSinceMinute : 0);
    const reduction = new Reduction(metric, selection, query, [knownSince, nowMinute + 1]);

    // All that is in memory is taken before the first wait, so that a minute closing meanwhile changes nothing.
    const levels = metric.kind === "level" ? this.levelsOf(metric) : undefined;
    const running = (levels ?? this.eventsOf(metric)).rows(nowMinute, this.#timeMs);
    const present =
      (needsEntities ? new Map(levels?.values) : levels?.totals()) ?? new Map<SeriesKey, Summary>();
    for await (const rows of this.#history?.read(shelf, metric.name, reduction.startMinute) ?? []) {
      for (const row of rows) reduction.add(row);
      // An entity's level needs its next row, however much later that is.
      if ((rows[0]?.[0] ?? 0) >= reduction.endMinute && !(levels && needsEntities)) break;
    }
    for (const row of needsEntities ? running.byEntity : running.totals) reduction.add(row);
    return { metric, knownSinceMs: knownSince * MINUTE_MS, series: reduction.finish(present) };
  }

  /** Resolves when the finished minutes are durable, or have failed to become so. */
  saved(): Promise<void> {
    return this.#saved;
  }

  /** Saves the running minute too. */
  async close(): Promise<void> {
    this.collect();
    for (const [metric, levels] of this.#levels) {
      if (!metric.isTransient) continue;
      for (const series of [...levels.values.keys()]) levels.set(series, undefined, this.#timeMs);
    }
    this.#hasNews = true;
    this.#closeMinute(this.#timeMs);
    this.#history = undefined;
    this.#timer?.cancel();
    await this.#saved;
  }

  #addEvent(metric: Metric, summary: Summary, dimensions: Dimensions | undefined): void {
    this.#noteNews();
    const series = seriesKey(metric, dimensions);
    this.eventsOf(metric).add(series, summary);
    this.lifetime.add(metric, series, summary);
  }

  #noteNews(): void {
    this.#catchUp();
    if (this.#hasNews) return;
    this.#hasNews = true;
    this.#schedule();
  }

  #catchUp(): void {
    if (this.#isCollecting) return;
    const nowMs = Math.max(this.#timeMs, this.clock.now());
    if (nowMs >= nextMultiple(this.#timeMs, COLLECTION_MS)) this.#collect();
    const minuteEndMs = nextMultiple(this.#timeMs, MINUTE_MS);
    if (nowMs >= minuteEndMs) this.#closeMinute(minuteEndMs);
    this.#timeMs = nowMs;
  }

  #collect(): void {
    this.#isCollecting = true;
    try {
      for (const collector of this.#collectors.splice(0)) collector();
    } finally {
      this.#isCollecting = false;
    }
  }

  #closeMinute(endMs: number): void {
    const history = this.#history;
    if (!this.#hasNews || !history) return;
    this.#hasNews = false;
    for (const [metric, running] of [...this.#events, ...this.#levels]) {
      const { byEntity, totals } = running.rows(minuteOf(this.#timeMs), endMs);
      history.append("e", metric.name, byEntity);
      history.append(shelfOfTotals(metric), metric.name, totals);
      running.clear();
      if (!(running instanceof Levels)) continue;
      for (const [, series, , before] of isByEntity(metric) ? byEntity : totals) {
        // Most entities are empty, and an empty one needs no record: its broker lists it at the start.
        const kept = (value: Summary | null = null) => (value === 0 && isByEntity(metric) ? null : value);
        const value = kept(running.values.get(series)) as number | null;
        if (value !== kept(before)) history.keepLevel(metric.name, series, value ?? undefined);
      }
    }
    this.#save(history);
  }

  #save(history: History): void {
    if (this.#isSaveWaiting) return;
    this.#isSaveWaiting = true;
    this.#saved = this.#saved.then(() => {
      this.#isSaveWaiting = false;
      return history.save(this.#timeMs).catch((error) => {
        // A stop or a failed start reports a broken store in its own words.
        if (this.#history) this.#warn(error, "Metrics could not be saved.");
      });
    });
  }

  #schedule(): void {
    const hasConnections = (this.levelsOf(METRICS.ActiveConnections).values.get("") ?? 0) > 0;
    if (!this.#history || !(this.#hasNews || hasConnections)) return;
    const whenIdleMs = this.#hasNews ? MINUTE_MS : HEARTBEAT_MS;
    const wakeAtMs = nextMultiple(this.#timeMs, this.#collectors.length > 0 ? COLLECTION_MS : whenIdleMs);
    if (wakeAtMs >= this.#wakeAtMs) return;
    this.#timer?.cancel();
    this.#wakeAtMs = wakeAtMs;
    this.#timer = this.clock.at(wakeAtMs, () => {
      this.#wakeAtMs = Number.POSITIVE_INFINITY;
      this.#catchUp();
      if (this.#history && wakeAtMs % HEARTBEAT_MS === 0) this.#save(this.#history);
      this.#schedule();
    });
  }

  #warn(err: unknown, text: string): void {
    this.#options.log.warn({ namespace: this.#options.namespaceName(), err }, text);
  }
}

function shelfOfTotals(metric: Metric): Shelf {
  return metric.isBilled ? "b" : "t";
}

function nextMultiple(timeMs: number, stepMs: number): number {
  return timeMs - (timeMs % stepMs) + stepMs;
}

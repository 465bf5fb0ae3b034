/** One namespace's metrics: records them, closes each minute that had news, and answers queries. */

import type { Log } from "../log.ts";
import type { Keyspace } from "../store/store.ts";
import type { Clock } from "../time/clock.ts";
import { MINUTE_MS } from "../time/units.ts";
import { type Dimensions, isByEntity, METRICS, type Metric, type NameOfKind } from "./catalogue.ts";
import { DAYS_KEPT, History } from "./history.ts";
import { Lifetime } from "./lifetime.ts";
import type { Shelf } from "./pages.ts";
import { type MetricQuery, type MetricResult, metricNamed, Selection } from "./query.ts";
import { Recorders } from "./recorders.ts";
import { Reduction } from "./reduction.ts";
import { repeatedRows, type Sample } from "./repeats.ts";
import { Levels } from "./running-minute.ts";
import { minuteOf, type SeriesKey, type Summary, seriesKey } from "./series.ts";
import { isOfAutoscale, Stillness } from "./stillness.ts";
import { Timeline } from "./timeline.ts";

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
  readonly stillness: Stillness;
  readonly #options: MetricsOptions;
  readonly #recorders = new Recorders();
  readonly #timeline: Timeline;
  /** There from the opening to the close. */
  #history: History | undefined;
  #saved: Promise<void> = Promise.resolve();
  #isSaveWaiting = false;

  constructor(options: MetricsOptions) {
    this.clock = options.clock;
    this.#options = options;
    this.stillness = new Stillness(options.clock, () => this.#history?.state.entitiesSinceMinute ?? 0);
    this.#timeline = new Timeline(options.clock, {
      onMinuteEnd: (endMs) => this.#closeMinute(endMs),
      // So a crash forgets at most an hour of the time for which connections were open.
      wantsHeartbeat: () => (this.levelsOf(METRICS.ActiveConnections).values.get("") ?? 0) > 0,
      onHeartbeat: () => this.#save(),
    });
  }

  /** Call it before anything is recorded. */
  async open(keyspace: Keyspace): Promise<void> {
    const { isSimulated, historyBytesMax: bytesMax } = this.#options;
    const onDamage = (error: unknown) => this.#warn(error, "Some of the stored metrics are unreadable.");
    const nowMs = this.clock.now();
    const history = new History(keyspace, { isSimulated, bytesMax, onDamage }, nowMs);
    const kept = await history.load(nowMs);
    this.#history = history;
    for (const [name, series, value] of kept) this.levelsOf(metricNamed(name)).values.set(series, value);

    // Any transient level was left by a crash, and ends when the last was heard of it.
    const savedAtMs = Math.min(history.state.savedAtMs, nowMs);
    this.#timeline.start(savedAtMs, this.#endTransientLevels(savedAtMs));
  }

  add(name: NameOfKind<"counter">, amount: number, dimensions?: Dimensions): void {
    if (amount > 0) this.#addEvent(METRICS[name], amount, dimensions);
  }

  sample(name: NameOfKind<"sample">, value: Summary, dimensions?: Dimensions): void {
    this.#addEvent(METRICS[name], value, dimensions);
  }

  /** As if they had been taken in each of these minutes, which come after all their others, and have begun. */
  sampleEachMinute(samples: readonly Sample[], fromMinute: number, endMinute: number): void {
    this.#timeline.noteNews();
    const nowMinute = minuteOf(this.#timeline.timeMs);
    const keptFromMinute = Math.max(fromMinute, nowMinute - DAYS_KEPT.t * 24 * 60);
    for (const { metric, rows } of repeatedRows(samples, keptFromMinute, Math.min(endMinute, nowMinute))) {
      // This closes its last minute, which must go first.
      this.#recorders.eventsOf(metric);
      this.#history?.append(shelfOfTotals(metric), metric.name, rows);
    }
    if (endMinute > nowMinute) for (const sample of samples) this.sample(...sample);
  }

  /** The value holds until the next is set. Undefined begins a gap. */
  set(name: NameOfKind<"level">, value: number | undefined, dimensions?: Dimensions): void {
    const metric = METRICS[name];
    const series = seriesKey(metric, dimensions);
    if (this.levelsOf(metric).values.get(series) === value) return;
    this.stillness.noteChange();
    this.#timeline.noteNews();
    // Asked for again, since the news may have ended a minute.
    this.levelsOf(metric).set(series, value, this.#timeline.timeMs);
  }

  /** These are all the entities. One that has no level yet has been at zero, and any other is gone. */
  resumeLevels(name: NameOfKind<"level">, entityNames: ReadonlySet<string>): void {
    this.stillness.noteChange();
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
    this.stillness.noteChange();
    this.#timeline.collectSoon(collector);
  }

  /** Brings the running minute up to the present. */
  collect(): void {
    this.#timeline.collect();
  }

  collectInSlices(): Promise<void> {
    this.stillness.end();
    return this.#timeline.collectInSlices();
  }

  levelsOf(metric: Metric): Levels {
    return this.#recorders.levelsOf(metric);
  }

  async query(query: MetricQuery): Promise<MetricResult> {
    const metric = metricNamed(query.metric);
    const selection = new Selection(metric, query);
    const { needsEntities } = selection;
    const shelf = needsEntities ? "e" : shelfOfTotals(metric);
    await this.collectInSlices();

    const { timeMs } = this.#timeline;
    const nowMinute = minuteOf(timeMs);
    const { sinceMinute = nowMinute, entitiesSinceMinute = 0 } = this.#history?.state ?? {};
    const oldestMinute = nowMinute - DAYS_KEPT[shelf] * 24 * 60;
    const knownSince = Math.max(sinceMinute, oldestMinute, needsEntities ? entitiesSinceMinute : 0);
    const reduction = new Reduction(metric, selection, query, [knownSince, nowMinute + 1]);

    // All that is in memory is taken at once, so that a minute closing meanwhile changes nothing.
    const levels = metric.kind === "level" ? this.levelsOf(metric) : undefined;
    const running = (levels ?? this.#recorders.eventsOf(metric)).rows(nowMinute, timeMs);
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
    this.#timeline.stop();
    this.#endTransientLevels(this.#timeline.timeMs);
    this.#closeMinute(this.#timeline.timeMs);
    this.#history = undefined;
    await this.#saved;
  }

  #addEvent(metric: Metric, summary: Summary, dimensions: Dimensions | undefined): void {
    if (!isOfAutoscale(metric)) this.stillness.noteChange();
    this.#timeline.noteNews();
    const series = seriesKey(metric, dimensions);
    this.#recorders.eventsOf(metric).add(series, summary);
    this.lifetime.add(metric, series, summary);
  }

  /** Says whether there were any. */
  #endTransientLevels(timeMs: number): boolean {
    const open = this.#recorders.transientLevels().filter(({ values }) => values.size > 0);
    for (const levels of open) {
      for (const series of [...levels.values.keys()]) levels.set(series, undefined, timeMs);
    }
    return open.length > 0;
  }

  #closeMinute(endMs: number): void {
    const history = this.#history;
    if (!history) return;
    const minute = minuteOf(this.#timeline.timeMs);
    this.#recorders.endMinute((metric, running) => {
      const { byEntity, totals } = running.rows(minute, endMs);
      history.append("e", metric.name, byEntity);
      history.append(shelfOfTotals(metric), metric.name, totals);
      running.clear();
      if (running instanceof Levels)
        history.levels.note(metric, isByEntity(metric) ? byEntity : totals, running.values);
      return byEntity.length;
    });
    this.#save();
  }

  #save(): void {
    const history = this.#history;
    if (!history || this.#isSaveWaiting) return;
    this.#isSaveWaiting = true;
    this.#saved = this.#saved.then(async () => {
      this.#isSaveWaiting = false;
      await this.#recorders.closeInSlices();
      await history.save(this.#timeline.timeMs).catch((error) => {
        // A stop or a failed start reports a broken store in its own words.
        if (this.#history) this.#warn(error, "Metrics could not be saved.");
      });
    });
  }

  #warn(err: unknown, text: string): void {
    this.#options.log.warn({ namespace: this.#options.namespaceName(), err }, text);
  }
}

function shelfOfTotals(metric: Metric): Shelf {
  return metric.isBilled ? "b" : "t";
}

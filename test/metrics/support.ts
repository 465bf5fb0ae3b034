import { onTestFinished } from "vitest";
import { NamespaceMetrics } from "../../src/metrics/namespace-metrics.ts";
import { MemoryStore } from "../../src/store/memory-store.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;
export const START = Date.UTC(2030, 0, 1);

export const only = (...values) => [{ dimension: "EntityName", operator: "Equals", values }];

/** Metrics on a store and a clock that outlive them. */
export async function useMetrics({ historyBytesMax = 2 ** 30, isSimulated = false } = {}) {
  const stored = await new MemoryStore().open(1);
  const rig = {
    clock: new ManualClock(START),
    metrics: undefined,
    warnings: [],
    commits: 0,
    isFailing: false,
    stored,
    async open() {
      const mine = new NamespaceMetrics({
        clock: rig.clock,
        isSimulated,
        historyBytesMax,
        log: { warn: (_fields, text) => rig.warnings.push(text) },
        namespaceName: () => "test",
      });
      rig.metrics = mine;
      await mine.open({
        get: (keys) => stored.get(keys),
        range: (range) => stored.range(range),
        async commit(writes) {
          // One that has been replaced without closing has crashed.
          if (rig.metrics !== mine) return;
          if (rig.isFailing) throw new Error("The disk is full.");
          rig.commits++;
          await stored.commit(writes);
        },
      });
    },
    async advance(ms) {
      await rig.clock.advance(ms);
      await rig.metrics.saved();
    },
    async restart() {
      await rig.metrics.close();
      await rig.open();
    },
    async crash(downMs = 0) {
      const crashed = rig.metrics;
      rig.metrics = undefined;
      await crashed.close();
      await rig.clock.advance(downMs);
      await rig.open();
    },
    /** One field of each point of the first series, from the start up to the running minute. */
    async read(metric, field, query = {}) {
      const { series } = await rig.metrics.query({ metric, fromMs: START, toMs: rig.clock.now(), ...query });
      return series[0].points.map((point) => point[field]);
    },
    async storedBytes(prefix = "M") {
      const records = await stored.range({ from: prefix, to: `${prefix}\xff`, limit: 1e9 });
      return records.reduce((sum, { key, value }) => sum + key.length + value.length, 0);
    },
  };
  await rig.open();
  onTestFinished(() => rig.metrics.close());
  return rig;
}

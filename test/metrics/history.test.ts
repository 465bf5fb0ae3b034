import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { History } from "../../src/metrics/history.ts";
import { queryTopSeries } from "../../src/metrics/top-series.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { DAY, HOUR, MINUTE, only, START, useMetrics } from "./support.ts";

const A = { EntityName: "a" };
const B = { EntityName: "b" };

test("a counter reads zero when idle, a sample has a gap, and a level holds", async () => {
  const rig = await useMetrics();
  for (const value of [2, 6]) {
    rig.metrics.add("IncomingMessages", value, A);
    rig.metrics.sample("ServerSendLatency", value, A);
  }
  rig.metrics.set("NamespaceCpuUsage", 80);
  await rig.advance(15_000);
  rig.metrics.set("NamespaceCpuUsage", 40);
  await rig.advance(2 * MINUTE - 15_000);

  expect(await rig.read("IncomingMessages", "total")).toEqual([8, 0]);
  expect(await rig.read("ServerSendLatency", "average")).toEqual([4, undefined]);
  expect(await rig.read("ServerSendLatency", "count")).toEqual([2, 0]);
  expect(await rig.read("NamespaceCpuUsage", "average")).toEqual([50, 40]);
  expect(await rig.read("cpuxns", "maximum")).toEqual([80, 40]);
});

test("filters and splits ignore case, and a subscription is never counted beside its topic", async () => {
  const rig = await useMetrics();
  const levels = { Orders: 10, news: 6, "news/Subscriptions/a": 4, "news/Subscriptions/b": 2 };
  for (const [EntityName, value] of Object.entries(levels))
    rig.metrics.set("ActiveMessages", value, { EntityName });
  await rig.advance(MINUTE);
  const read = (field, filters) => rig.read("ActiveMessages", field, { filters });

  expect([await read("total"), await read("average"), await read("maximum")]).toEqual([[16], [8], [10]]);
  expect(await read("total", only("NEWS/subscriptions/A"))).toEqual([4]);
  expect(
    await read("total", [{ dimension: "entityname", operator: "NotEquals", values: ["orders"] }]),
  ).toEqual([6]);
  expect(await read("count", only("misspelt"))).toEqual([0]);
  const split = await rig.metrics.query({
    metric: "ActiveMessages",
    fromMs: START,
    toMs: START + 1,
    splitBy: ["EntityName"],
  });
  expect(split.series.map(({ dimensions, current }) => [dimensions.EntityName, current])).toEqual([
    ["news", 6],
    ["Orders", 10],
  ]);
});

test("any mix of changes, pauses and restarts reads back as a plain table of minutes would", async () => {
  const entity = fc.constantFrom("a", "b", "c");
  const step = fc.oneof(
    fc.record({ add: entity, value: fc.integer({ min: 1, max: 9 }) }),
    fc.record({ set: entity, value: fc.nat(3) }),
    fc.record({ wait: fc.constantFrom(1, 1, 2, 70) }),
    fc.constant({ restart: true }),
  );
  const period = fc.record({
    from: fc.nat(100),
    length: fc.integer({ min: 1, max: 200 }),
    grain: fc.constantFrom(1, 5, 60),
  });

  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 40, size: "max" }),
    period,
    async (steps, asked) => {
      const rig = await useMetrics();
      const levels = { a: 0, b: 0, c: 0 };
      const resume = () => rig.metrics.resumeLevels("Messages", new Set(Object.keys(levels)));
      const minutes = [];
      let counts = { a: 0, b: 0, c: 0 };
      resume();
      for (const { add, set, value, wait, restart } of [...steps, { wait: 1 }]) {
        if (add) rig.metrics.add("IncomingMessages", value, { EntityName: add });
        if (add) counts[add] += value;
        if (set) rig.metrics.set("Messages", value, { EntityName: set });
        if (set) levels[set] = value;
        // A minute in which a level changed before the restart keeps that mean; the next test has it.
        if (restart && !rig.hasNews) await rig.restart().then(resume);
        rig.hasNews = (rig.hasNews || set) && !wait;
        for (let left = wait; left > 0; left--) {
          minutes.push({ IncomingMessages: counts, Messages: { ...levels } });
          counts = { a: 0, b: 0, c: 0 };
        }
        if (wait) await rig.advance(wait * MINUTE);
      }

      const from = asked.from % minutes.length;
      const wanted = minutes.slice(from, from + asked.length);
      const query = {
        fromMs: START + from * MINUTE,
        toMs: START + (from + wanted.length) * MINUTE,
        grainMs: asked.grain * MINUTE,
      };
      for (const metric of ["IncomingMessages", "Messages"]) {
        for (const names of [undefined, ["a"], ["b", "c"]]) {
          const totals = [];
          for (const [at, minute] of wanted.entries()) {
            const bucket = Math.floor(at / asked.grain);
            totals[bucket] = (names ?? ["a", "b", "c"]).reduce(
              (sum, name) => sum + minute[metric][name],
              totals[bucket] ?? 0,
            );
          }
          expect(await rig.read(metric, "total", { ...query, filters: names && only(...names) })).toEqual(
            totals,
          );
        }
      }
    },
  );
  await fc.assert(property, { seed: 5, numRuns: 40 });
});

test("a restart within a minute counts that minute once, with the extremes of both runs", async () => {
  const rig = await useMetrics();
  rig.metrics.set("Messages", 5, A);
  await rig.restart();
  rig.metrics.set("Messages", 9, A);
  await rig.advance(2 * MINUTE);

  expect(await rig.read("Messages", "count", { filters: only("a") })).toEqual([1, 1]);
  expect(await rig.read("Messages", "maximum", { filters: only("a") })).toEqual([9, 9]);
});

test("a crash loses only the running minute: it neither backdates a backlog nor prolongs connections", async () => {
  const rig = await useMetrics();
  rig.metrics.set("Messages", 1, A);
  rig.metrics.set("Messages", 7, B);
  rig.metrics.set("ActiveConnections", 3);
  await rig.advance(2 * HOUR + 10 * MINUTE);
  rig.metrics.set("Messages", 1000, A);
  await rig.crash(2 * HOUR - 10 * MINUTE);
  rig.metrics.resumeLevels("Messages", new Set(["a"]));
  rig.metrics.set("Messages", 1000, A);
  await rig.advance(HOUR);

  expect(await rig.read("Messages", "value", { grainMs: HOUR })).toEqual([8, 8, 8, 8, 1000]);
  expect(await rig.read("ActiveConnections", "value", { grainMs: HOUR })).toEqual([
    3,
    3,
    undefined,
    undefined,
    undefined,
  ]);
});

test("thousands of collectors run in slices, and all count for the minute in which they asked", async () => {
  const rig = await useMetrics();
  let collected = 0;
  await rig.advance(MINUTE - 1);
  for (let at = 0; at < 2000; at++) {
    rig.metrics.collectSoon(() => {
      collected++;
      rig.metrics.add("IncomingMessages", 1, A);
    });
  }
  const advanced = rig.advance(MINUTE + 1);
  await new Promise(setImmediate);
  const collectedMeanwhile = collected;
  rig.metrics.add("ConnectionsOpened", 1);
  await advanced;

  expect(collectedMeanwhile).toBeLessThan(500);
  expect(await rig.read("IncomingMessages", "total")).toEqual([2000, 0]);
});

test("entities that are used again during a collection wait for the next, and no turn collects them all", async () => {
  const rig = await useMetrics();
  let collected = 0;
  const use = () => {
    for (let at = 0; at < 1000; at++) rig.metrics.collectSoon(() => collected++);
  };
  use();
  const collection = rig.metrics.collectInSlices();
  use();
  await collection;
  expect(collected).toBe(1000);
  await rig.advance(5000);
  expect(collected).toBe(2000);
});

test("a minute of thousands of entities is closed over several turns, and what comes meanwhile is of the next", async () => {
  const rig = await useMetrics();
  const appended = vi.spyOn(History.prototype, "append");
  onTestFinished(() => appended.mockRestore());
  const record = (amount, dimensions) => {
    for (const name of ["IncomingMessages", "OutgoingMessages"]) rig.metrics.add(name, amount, dimensions);
    rig.metrics.set("ActiveMessages", amount, dimensions);
  };
  for (let at = 0; at < 1500; at++) record(1, { EntityName: `q${at}` });
  await rig.clock.advance(MINUTE);
  expect(appended.mock.calls.map(([, metric]) => metric)).not.toContain("ActiveMessages");

  record(7, { EntityName: "q0" });
  await rig.advance(MINUTE);
  await rig.restart();
  expect(await rig.read("OutgoingMessages", "total")).toEqual([1500, 7]);
  expect(await rig.read("ActiveMessages", "total")).toEqual([1500, 1506]);
});

test("the top series are found among more than one answer could hold", async () => {
  const rig = await useMetrics();
  for (let at = 1; at <= 500; at++) rig.metrics.add("IncomingMessages", at, { EntityName: `queue-${at}` });
  await rig.advance(DAY);
  const query = { metric: "IncomingMessages", fromMs: START, toMs: START + DAY, splitBy: ["entityname"] };

  await expect(rig.metrics.query(query)).rejects.toThrow("over 200000 points");
  const { series } = await queryTopSeries(rig.metrics, query, 2);
  expect(series.map(({ points }) => [points.length, points[0].total])).toEqual([
    [1440, 500],
    [1440, 499],
  ]);
});

test("an idle namespace sets no timer and commits nothing, however many entities it has", async () => {
  const rig = await useMetrics();
  rig.metrics.resumeLevels("Messages", new Set(Array.from({ length: 10_000 }, (_, at) => `queue-${at}`)));
  rig.metrics.set("Messages", 3, { EntityName: "queue-7" });
  await rig.advance(MINUTE);
  const { commits } = rig;
  const timers = vi.spyOn(rig.clock, "at");
  await rig.advance(7 * DAY);

  expect([timers.mock.calls.length, rig.commits]).toEqual([0, commits]);
  expect(await rig.storedBytes()).toBeLessThan(1000);
  const lastMinute = { fromMs: rig.clock.now() - MINUTE };
  expect(await rig.read("Messages", "count", lastMinute)).toEqual([10_000]);
  expect(await rig.read("Messages", "total", { ...lastMinute, filters: only("queue-7") })).toEqual([3]);
});

test("history is kept for 30 days and then leaves the store, but a level set before that still reads", async () => {
  const rig = await useMetrics();
  rig.metrics.add("IncomingMessages", 5, A);
  rig.metrics.set("Messages", 5, A);
  await rig.advance(30 * DAY);
  await rig.restart();
  expect((await rig.read("IncomingMessages", "total", { filters: only("a") }))[0]).toBe(5);

  await rig.advance(2 * HOUR);
  rig.metrics.set("MessagingUnits", 2);
  await rig.advance(MINUTE);
  expect((await rig.read("IncomingMessages", "count"))[0]).toBe(0);
  expect((await rig.storedBytes("Mpe")) + (await rig.storedBytes("Mpt"))).toBe(0);
  expect((await rig.read("Messages", "total", { filters: only("a") })).at(-1)).toBe(5);
});

test("past its size the oldest hours by entity go, and say so, while the totals stay", async () => {
  const rig = await useMetrics({ historyBytesMax: 8000 });
  for (let hour = 0; hour < 12; hour++) {
    for (let at = 0; at < 500; at++) rig.metrics.add("IncomingMessages", 1, { EntityName: `queue-${at}` });
    await rig.advance(HOUR);
  }
  await rig.restart();

  expect(await rig.storedBytes("Mpe")).toBeLessThanOrEqual(8000);
  expect(await rig.read("IncomingMessages", "total", { grainMs: HOUR })).toEqual(Array(12).fill(500));
  const byEntity = await rig.read("IncomingMessages", "total", { grainMs: HOUR, filters: only("queue-1") });
  expect([byEntity[0], byEntity[11], byEntity.includes(0)]).toEqual([undefined, 1, false]);
});

test("minutes that the store refused are served from memory, and saved once it works", async () => {
  const rig = await useMetrics();
  rig.isFailing = true;
  rig.metrics.add("IncomingMessages", 5, A);
  await rig.advance(HOUR);
  expect(await rig.read("IncomingMessages", "total", { grainMs: HOUR })).toEqual([5]);
  expect(rig.warnings).toEqual(["Metrics could not be saved."]);

  rig.isFailing = false;
  await rig.restart();
  expect(await rig.read("IncomingMessages", "total", { grainMs: HOUR })).toEqual([5]);
});

test("a damaged page costs its own rows and nothing else", async () => {
  const rig = await useMetrics();
  for (const amount of [1, 2]) {
    rig.metrics.add("IncomingMessages", amount, A);
    await rig.advance(HOUR);
  }
  const [{ key }] = await rig.stored.range({ from: "Mpt", to: "Mpu", limit: 1 });
  await rig.stored.commit(new Map([[key, Buffer.from("damaged")]]));
  await rig.restart();

  expect(await rig.read("IncomingMessages", "total", { grainMs: HOUR })).toEqual([0, 2]);
  expect(rig.warnings).toEqual(["Some of the stored metrics are unreadable."]);
});

test.each([
  [true, [1, 0, 0]],
  [false, [2, 1, 0]],
])(
  "a start before the last save forgets the later times only if the clock was simulated: %s",
  async (isSimulated, totals) => {
    const rig = await useMetrics({ isSimulated });
    for (const pause of [10 * MINUTE, HOUR, HOUR]) {
      rig.metrics.add("IncomingMessages", 1, A);
      await rig.advance(pause);
    }
    await rig.metrics.close();
    rig.clock = new ManualClock(START + MINUTE);
    await rig.open();
    await rig.advance(3 * HOUR - MINUTE);

    expect(await rig.read("IncomingMessages", "total", { grainMs: HOUR })).toEqual(totals);
  },
);

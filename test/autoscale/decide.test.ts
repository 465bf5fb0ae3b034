import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decide } from "../../src/autoscale/decision/decide.ts";
import { explain } from "../../src/autoscale/decision/explain.ts";
import { readSetting } from "../../src/autoscale/setting/read-setting.ts";
import { decideFor, inIf, MINUTE, metricsOf, NOON, outIf, profile } from "./support.ts";

/** Microsoft's examples are of virtual machines, which come in any number. */
const sizes = Array.from({ length: 100 }, (_, index) => index + 1);
const machines = (rules, units, values) => decideFor(profile(rules, [1, 100]), { units, sizes }, values);

describe("Microsoft's examples of rules", () => {
  const cpuAndMemory = [outIf("cpu > 75"), outIf("memory > 75"), inIf("cpu < 30"), inIf("memory < 50")];
  const queue = [outIf("queue/each >= 50"), inIf("queue/each <= 10")];

  test.each([
    ["the larger count wins", [outIf("a > 0", "+3"), outIf("a > 0", "+5")], 10, { a: 1 }, 15],
    ["a count beats a smaller share", [outIf("a > 0", "+3"), outIf("a > 0", "+15%")], 10, { a: 1 }, 13],
    ["a share beats a smaller count", [outIf("a > 0", "+3"), outIf("a > 0", "+15%")], 40, { a: 1 }, 46],
    ["the smaller cut wins", [inIf("a > 0", "-50%"), inIf("a > 0", "-3")], 10, { a: 1 }, 7],
    ["CPU alone scales out", cpuAndMemory, 10, { cpu: 76, memory: 50 }, 11],
    ["memory alone scales out", cpuAndMemory, 10, { cpu: 50, memory: 76 }, 11],
    ["one low value is not enough", cpuAndMemory, 10, { cpu: 25, memory: 51 }, 10],
    ["two low values scale in", cpuAndMemory, 10, { cpu: 29, memory: 49 }, 9],
    ["25 messages each", queue, 2, { queue: 50 }, 2],
    ["50 messages each", queue, 2, { queue: 100 }, 3],
    ["50 messages each again", queue, 3, { queue: 150 }, 4],
    ["10 messages each", queue, 3, { queue: 30 }, 2],
    ["3 messages each", [outIf("queue/each > 10")], 2, { queue: 6 }, 2],
  ])("%s", (_name, rules, units, values, expected) => {
    expect(machines(rules, units, values).to).toBe(expected);
  });

  test.each([
    [1, 3],
    [8, 6],
  ])("bounds of 3 to 6 move %i to %i", (units, to) => {
    expect(decideFor(profile([], [3, 6]), { units, sizes }, {})).toMatchObject({
      to,
      reason: { kind: "bounds" },
    });
  });
});

describe("Microsoft's examples of flapping", () => {
  const cpu = [outIf("cpu > 50"), inIf("cpu < 30")];
  const touching = [outIf("threads/each >= 600"), inIf("threads/each < 600")];
  const apart = [outIf("threads/each >= 600"), inIf("threads/each < 400")];
  const wide = [
    outIf("requests/each >= 200", "+20"),
    outIf("cpu > 70", "+20"),
    inIf("requests/each <= 50", "-10"),
  ];
  const margin = [outIf("cpu >= 80"), inIf("cpu <= 60")];
  const steps = [outIf("requests/each >= 3", "+10"), inIf("requests/each < 3", "-5")];

  test.each([
    [cpu, 1, { cpu: 56 }, 2, undefined],
    [cpu, 2, { cpu: 28 }, 2, 56],
    [touching, 2, { threads: 1250 }, 3, undefined],
    [touching, 3, { threads: 1250 }, 3, 625],
    [apart, 2, { threads: 1250 }, 3, undefined],
    [apart, 3, { threads: 1250 }, 3, undefined],
    [apart, 3, { threads: 1180 }, 2, undefined],
    [apart, 2, { threads: 1180 }, 2, undefined],
    [wide, 30, { requests: 3000, cpu: 65 }, 30, undefined],
    [wide, 30, { requests: 1500, cpu: 65 }, 28, 72.2],
    [[outIf("threads >= 600"), inIf("threads <= 600")], 3, { threads: 575 }, 3, 862.5],
    [margin, 2, { cpu: 80 }, 3, undefined],
    [margin, 3, { cpu: 60 }, 3, 90],
    [margin, 3, { cpu: 50 }, 2, undefined],
    [steps, 6, { requests: 10 }, 4, 3.3],
    [[outIf("cpu > 70"), inIf("threads < 600")], 2, { cpu: 40, threads: 100 }, 2, 80],
  ])("case %#", (rules, units, values, expected, projected) => {
    const { to, reason } = machines(rules, units, values);
    const projection = reason.projection ?? reason.avoided;
    expect([to, projection && Number(projection.value.toFixed(1))]).toEqual([expected, projected]);
  });
});

describe("a namespace's sizes", () => {
  test.each([
    [outIf("a > 0", "next"), 2, 4],
    [outIf("a > 0", "+1"), 2, 4],
    [outIf("a > 0", "+3"), 2, 8],
    [outIf("a > 0", "+10%"), 4, 8],
    [outIf("a > 0", "+300%"), 2, 8],
    [outIf("a > 0", "+300%"), 8, 16],
    [outIf("a > 0", "=5"), 1, 8],
    [outIf("a > 0", "=40"), 1, 16],
    [outIf("a > 0", "=2"), 8, 8],
    [inIf("a > 0", "next"), 16, 8],
    [inIf("a > 0", "-1"), 8, 4],
    [inIf("a > 0", "-13"), 16, 4],
    [inIf("a > 0", "-75%"), 16, 4],
    [inIf("a > 0", "-100%"), 16, 1],
    [inIf("a > 0", "=2"), 16, 2],
    [inIf("a > 0", "=8"), 2, 2],
    [inIf("a > 0", "next"), 1, 1],
  ])("step %#", (rule, units, expected) => {
    expect(decideFor(profile([rule]), { units }, { a: 1 }).to).toBe(expected);
  });

  test("bounds between two sizes are never passed", () => {
    const between = profile([outIf("a > 0")], [3, 10]);
    expect([1, 4, 8, 16].map((units) => decideFor(between, { units }, { a: 1 }).to)).toEqual([4, 8, 8, 8]);
    expect(decideFor(profile([], [5, 7]), { units: 2 }, {})).toMatchObject({
      to: 2,
      reason: { kind: "noSize" },
    });
  });

  test("any decision gives a size within the bounds, and scale-in leaves no scale-out rule firing", () => {
    const size = fc.constantFrom(1, 2, 4, 8, 16);
    const step = fc.constantFrom("next", "+1", "+50%", "+100%", "=2", "=5", "=16");
    const percent = fc.integer({ min: 0, max: 100 });
    const property = fc.property(
      fc.tuple(size, size, size),
      step,
      step,
      fc.tuple(percent, percent, percent),
      ([units, ...bounds], up, down, [high, low, cpu]) => {
        const [minimum, maximum] = bounds.toSorted((a, b) => a - b);
        const rules = [outIf(`cpu > ${high}`, up), inIf(`cpu < ${low}`, down)];
        const decision = decideFor(profile(rules, [minimum, maximum]), { units }, { cpu });
        expect([1, 2, 4, 8, 16].filter((each) => each >= minimum && each <= maximum)).toContain(decision.to);
        if (decision.reason.kind === "scaleIn") expect((cpu * units) / decision.to).toBeLessThanOrEqual(high);
        expect(explain(decision)).not.toMatch(/undefined|NaN|Infinity/);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe("a rule's value", () => {
  const minutes = [[100], [1, 3], null, [2, 10, 6], [4], [7, 5], null];
  const observed = (trigger, values = minutes) =>
    decideFor(
      profile([outIf("a > 0", "next", { timeWindow: "PT6M", ...trigger })]),
      { units: 4 },
      { a: values },
    ).observed[0];

  test.each([
    ["Average", "Average", 4.5],
    ["Min", "Average", 3],
    ["Max", "Average", 6],
    ["Sum", "Average", 9.5],
    ["Count", "Average", 2],
    ["Average", "Minimum", 2],
    ["Max", "Maximum", 10],
    ["Sum", "Total", 38],
    ["Average", "Count", 4],
    ["Min", "Last", 5],
  ])("statistic %s with aggregation %s is %d", (statistic, timeAggregation, expected) => {
    expect(observed({ statistic, timeAggregation })).toBe(expected);
  });

  test("a longer grain pools its minutes' samples", () => {
    const least = (statistic) => observed({ timeGrain: "PT3M", statistic, timeAggregation: "Minimum" });
    expect(["Min", "Max", "Count"].map(least)).toEqual([1, 7, 3]);
    expect(observed({ timeGrain: "PT3M", timeAggregation: "Minimum" })).toBe(22 / 5);
    expect(observed({ timeGrain: "PT3M", statistic: "Sum", timeAggregation: "Last" })).toBe(16);
  });

  test("is shared among the units if asked", () => {
    expect(observed({ statistic: "Sum", timeAggregation: "Total", dividePerInstance: true })).toBe(9.5);
  });

  test("is missing if its window is empty, whatever the aggregation", () => {
    expect(observed({ timeAggregation: "Count" }, [5, ...Array(6).fill(null)])).toBeNaN();
  });

  test("leaves out the running minute, and those that are too new to be seen", () => {
    const setting = readSetting({
      profiles: [profile([outIf("a > 0", "next", { timeAggregation: "Last" })])],
    });
    const metrics = metricsOf({ a: [1, 2, 3, 4] });
    const last = (delayMs, nowMs) =>
      decide(setting, { units: 1 }, { ...metrics, delayMs }, nowMs).observed[0];
    expect([last(0, NOON), last(0, NOON - 1), last(2 * MINUTE, NOON), last(0, NOON + MINUTE)]).toEqual([
      4, 3, 2, 4,
    ]);
  });

  test.each([
    [">", [false, false, true]],
    [">=", [false, true, true]],
    ["<", [true, false, false]],
    ["<=", [true, true, false]],
    ["=", [false, true, false]],
    ["!=", [true, false, true]],
  ])("operator %s", (operator, expected) => {
    const rules = profile([outIf(`a ${operator} 0.7`, "next", { timeWindow: "PT10M" })]);
    const scales = (a) => decideFor(rules, { units: 1 }, { a }).to > 1;
    expect([0.6, 0.7, 0.8, undefined].map(scales)).toEqual([...expected, false]);
  });
});

describe("missing metrics", () => {
  const rules = profile([outIf("cpu > 75"), outIf("memory > 60"), inIf("cpu < 25")], [1, 16, 4]);

  test.each([
    ["raise the units to the default", 1, {}, 4],
    ["never lower them to it", 8, {}, 8],
    ["block scale-in", 8, { cpu: 1 }, 8],
    ["let another rule scale out", 4, { cpu: 90 }, 8],
    ["give the default if that is more than the other rule's step", 1, { cpu: 90 }, 4],
    ["are the default's only use", 1, { cpu: 50, memory: 50 }, 1],
  ])("%s", (_name, units, values, expected) => {
    expect(decideFor(rules, { units }, values).to).toBe(expected);
  });
});

describe("cooldown", () => {
  const rules = profile([
    outIf("cpu > 75", "next", { cooldown: "PT60M" }),
    inIf("cpu < 25", "next", { cooldown: "PT40M" }),
  ]);
  const lastScale = decideFor(rules, { units: 8 }, { cpu: 5 }).scale;

  test.each([
    [undefined, 60],
    ["last-rule", 40],
  ])("under the reading %s, scale-out follows a scale-in after %i minutes", (cooldownReading, minutes) => {
    const untilMs = NOON + minutes * MINUTE;
    const at = (nowMs) => decideFor(rules, { units: 4, lastScale, cooldownReading }, { cpu: 90 }, nowMs);
    expect(at(untilMs - 1)).toMatchObject({ to: 4, scale: undefined, reason: { kind: "cooldown", untilMs } });
    expect(at(untilMs).to).toBe(8);
  });

  test("a scale-out rule that is free goes ahead of one that is not, and scale-in waits for every rule", () => {
    const slow = { cooldown: "PT1H" };
    const unitsWith = (pair) =>
      decideFor(profile(pair), { units: 4, lastScale }, { a: 1 }, NOON + 10 * MINUTE).to;
    expect(unitsWith([outIf("a > 0", "=16", slow), outIf("a > 0")])).toBe(8);
    expect(unitsWith([inIf("a > 0"), inIf("a > 0", "next", slow)])).toBe(4);
  });

  test("the bounds do not wait for it", () => {
    expect(decideFor(profile([], [16, 16]), { units: 1, lastScale }, {}).to).toBe(16);
  });
});

describe("the sentence", () => {
  const rules = profile([outIf("cpu > 70"), inIf("cpu < 60")], [1, 8, 2]);
  const cpu = "under profile 'main': average cpu over 5 minutes was";
  const lastScale = { atMs: NOON - MINUTE, cooldownMs: 0 };

  test.each([
    [{ units: 2 }, 91.26, `Scaled out from 2 to 4 units ${cpu} 91.3, above 70.`],
    [{ units: 2 }, 70.004, `Scaled out from 2 to 4 units ${cpu} 70.004, above 70.`],
    [{ units: 2 }, 10, `Scaled in from 2 to 1 unit ${cpu} 10, below 60.`],
    [{ units: 2 }, 65, `Stayed at 2 units ${cpu} 65, not above 70 and not below 60.`],
    [{ units: 8 }, 99, `Stayed at 8 units ${cpu} 99, above 70, but the maximum is 8.`],
    [
      { units: 2 },
      50,
      `Stayed at 2 units ${cpu} 50, below 60, but scale-in is held back, since at 1 unit cpu would be 100, above 70, and scale out again.`,
    ],
    [
      { units: 2, lastScale },
      10,
      `Stayed at 2 units ${cpu} 10, below 60, but the cooldown lasts until 2030-01-02T12:04:00Z.`,
    ],
    [{ units: 16 }, 10, "Scaled in from 16 to 8 units under profile 'main': its maximum is 8."],
    [
      { units: 1 },
      undefined,
      "Scaled out from 1 to 2 units under profile 'main': there is no data for average cpu over 5 minutes, so its default applies.",
    ],
  ])("case %#", (state, value, expected) => {
    expect(explain(decideFor(rules, state, { cpu: value }))).toBe(expected);
  });

  test("of a disabled setting, which changes nothing", () => {
    const setting = readSetting({ enabled: false, profiles: [rules] });
    expect(explain(decide(setting, { units: 16 }, metricsOf({}), NOON))).toBe(
      "Stayed at 16 units: autoscale is disabled.",
    );
  });
});

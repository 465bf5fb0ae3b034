import { expect, test } from "vitest";
import { checkDraft, checkSetting } from "../../src/autoscale/check/check.ts";
import { advisedResource } from "../../src/autoscale/setting/advised.ts";
import { useRig } from "./rig.ts";
import { inIf, NOON, outIf, profile, URI, weekly } from "./support.ts";

const SLOW = { timeWindow: "PT30M", cooldown: "PT35M" };
const SUM = { statistic: "Sum" };
const RULES = {
  cpuOut: outIf("NamespaceCpuUsage > 70"),
  cpuIn: inIf("NamespaceCpuUsage < 30", "next", SLOW),
  memoryOut: outIf("NamespaceMemoryUsage > 60"),
  memoryIn: inIf("NamespaceMemoryUsage < 25", "next", SLOW),
};

const check = (profiles, more = {}) =>
  checkDraft({ enabled: true, targetResourceUri: URI, profiles, ...more }, { nowMs: NOON });
const codesOf = (profiles, more = {}) =>
  check(profiles, more).findings.map(({ severity, code }) => `${severity} ${code}`);
const withRules = (changes, bounds = undefined) =>
  profile(Object.values({ ...RULES, ...changes }).filter(Boolean), bounds);
const pinned = (name, days, time, zone = "UTC", units = 2) => weekly(name, days, time, zone, [units, units]);
const companion = (name, days, time, units = 2) =>
  pinned(JSON.stringify({ name: "usual", for: name }), days, time, "UTC", units);
const dated = (name, start, end) => profile([], [4, 4], { name, fixedDate: { start, end } });
const USUAL = profile([], [2, 2], { name: "usual" });

test("the advised setting has no findings", () => {
  const advised = advisedResource({ maximum: 16 }, { name: "busway" });
  expect(checkSetting(advised, { nowMs: NOON }).findings).toEqual([]);
});

test.each([
  [{}, []],
  [{ cpuIn: inIf("NamespaceCpuUsage < 35", "next", SLOW) }, ["warning flapping"]],
  [{ cpuIn: inIf("NamespaceCpuUsage < 71", "next", SLOW) }, ["error thresholds-overlap"]],
  [{ cpuIn: inIf("NamespaceCpuUsage < 0", "next", SLOW) }, ["error rule-never-fires"]],
  [{ cpuIn: inIf("NamespaceCpuUsage < 0.3", "next", SLOW) }, ["warning fraction-threshold"]],
  [{ cpuIn: inIf("NamespaceCpuUsage > 30", "next", SLOW) }, ["warning reversed-rule"]],
  [{ cpuIn: inIf("NamespaceCpuUsage < 30", "-50%", SLOW) }, []],
  [{ cpuIn: inIf("NamespaceCpuUsage < 30", "=16", SLOW) }, ["warning rule-never-acts"]],
  [
    { cpuIn: inIf("NamespaceCpuUsage < 30") },
    ["warning short-scale-in-window", "warning short-scale-in-cooldown"],
  ],
  [{ cpuOut: outIf("NamespaceCpuUsage > 100") }, ["error rule-never-fires"]],
  [{ cpuOut: outIf("NamespaceCpuUsage >= 100") }, []],
  [{ cpuOut: outIf("NamespaceCpuUsage > 500", "next", { timeAggregation: "Total" }) }, []],
  [{ cpuOut: outIf("NamespaceCpuUsage/each > 70") }, ["warning divided-percent"]],
  [{ cpuOut: outIf("NamespaceCpuUsage > 70", "+1") }, ["error impossible-step"]],
  [{ cpuOut: outIf("NamespaceCpuUsage > 70", "+100%") }, []],
  [{ cpuOut: outIf("NamespaceCpuUsage > 70", "=6") }, ["error impossible-step"]],
  [{ cpuOut: outIf("NamespaceCpuUsage > 70", "+16") }, ["error invalid"]],
  [{ cpuOut: outIf("NamespaceCpuUsage > 70", "next", { cooldown: "PT1M" }) }, ["warning stale-metrics"]],
  [{ cpuOut: outIf("NamespaceCpuUsage > 70", "next", { timeWindow: "PT2M" }) }, ["warning short-window"]],
  [{ cpuOut: outIf("CPUXNS > 70") }, ["warning deprecated-metric"]],
  [{ cpuOut: outIf("CpuUsage > 70") }, ["error unknown-metric", "warning no-cpu-rule"]],
  [{ memoryOut: outIf("NamespaceMemoryUsage > 80") }, ["warning late-memory-rule"]],
  [{ memoryIn: undefined }, ["warning no-memory-rule"]],
  [{ cpuIn: null, memoryIn: null }, ["warning no-scale-in", "warning no-cpu-rule", "warning no-memory-rule"]],
  [
    {
      out: outIf("ActiveMessages > 0", "next", SUM),
      in: inIf("ActiveMessages <= 0", "next", { ...SLOW, ...SUM }),
    },
    [],
  ],
  [{ out: outIf("ActiveMessages > 1000") }, ["info mean-of-entities"]],
])("rules %#", (changes, codes) => expect(codesOf([withRules(changes)])).toEqual(codes));

test("a finding has its place and its fix", () => {
  expect(check([withRules({}, [1, 10])]).findings).toEqual([
    {
      severity: "error",
      code: "impossible-bound",
      path: ["profiles", 0, "capacity", "maximum"],
      message: "A namespace has 1, 2, 4, 8 or 16 units, so it cannot take the maximum of 10.",
      fix: "Make it 8 or 16.",
    },
  ]);
  expect(codesOf([withRules({ cpuOut: outIf("NamespaceCpuUsage > 70", "+1") }, [1, 2])])).toEqual([]);
  expect(codesOf([USUAL], { enabled: undefined })).toEqual(["warning enabled-not-given"]);
  expect(codesOf([USUAL], { targetResourceUri: "/scaleSets/a" })).toEqual(["error other-target"]);
});

test.each([
  [[pinned("day", "Monday", "09:00"), companion("day", "Monday", "17:00")], []],
  [[USUAL, pinned("day", "Monday", "09:00"), companion("day", "Monday", "17:00")], ["info never-applies"]],
  [
    [USUAL, pinned("day", "Monday", "09:00")],
    ["warning never-applies", "warning runs-all-week"],
  ],
  [[pinned("day", "Monday", "09:00"), companion("night", "Monday", "17:00")], ["warning orphan-companion"]],
  [
    [pinned("a", "Monday Friday", "09:00"), pinned("b", "Monday Sunday", "09:00")],
    ["warning profiles-overlap"],
  ],
  [
    [pinned("a", "Monday", "09:00"), pinned("b", "Monday", "09:00")],
    ["error never-applies", "warning runs-all-week"],
  ],
  [
    [pinned("a", "Monday", "09:00"), pinned("b", "Friday", "09:00", "Tokyo Standard Time")],
    ["warning mixed-time-zones"],
  ],
  [
    [pinned("weekend", "Saturday Sunday", "06:00"), pinned("b", "Saturday Sunday", "18:00")],
    ["info part-of-weekend"],
  ],
  [
    [
      ...[pinned("day", "Monday", "09:00"), companion("day", "Monday", "17:00")],
      ...[pinned("lunch", "Monday", "12:00"), companion("lunch", "Monday", "13:00", 4)],
    ],
    ["warning profiles-overlap", "warning companion-differs"],
  ],
  [[dated("sale", "2030-02-01", "2030-02-09")], ["warning no-default-profile"]],
  [[USUAL, dated("sale", "2029-02-01", "2029-02-09")], ["warning expired-profile"]],
  [
    [USUAL, dated("a", "2030-02-01", "2030-02-09"), dated("b", "2030-02-08", "2030-02-12")],
    ["warning profiles-overlap"],
  ],
  [
    [USUAL, dated("a", "2030-02-01", "2030-02-09"), dated("b", "2030-02-02", "2030-02-03")],
    ["error never-applies"],
  ],
])("schedules %#", (profiles, codes) => expect(codesOf(profiles)).toEqual(codes));

test("the week is given on the zone's own clocks, with the fixed dates beside it", () => {
  const zone = "Pacific Standard Time";
  const { schedule } = check([
    pinned("work", "Monday Tuesday", "00:00", zone, 8),
    pinned("rest", "Friday", "18:30", zone),
    dated("sale", "2030-01-03T00:00", "2030-01-03T23:59"),
  ]);
  expect(schedule).toMatchObject({
    timeZone: zone,
    spans: [
      { profile: "work", from: "Mon 00:00", fromMinute: 0, until: "Fri 18:30", minimum: 8 },
      { profile: "rest", profileIndex: 1, fromMinute: 6870, untilMinute: 10_080 },
    ],
    fixedDates: [{ profileIndex: 2, from: "2030-01-03T00:00:00.000Z", until: "2030-01-04T00:00:00.000Z" }],
  });
});

test("the host API checks a setting that is not saved, and turns a refusal into a finding", async () => {
  const rig = await useRig();
  const ask = (profiles) => rig.ask("POST", "/autoscale/check", { properties: { profiles } });
  expect(await ask([withRules({ memoryIn: undefined })])).toMatchObject({
    findings: [{ code: "no-memory-rule", path: ["profiles", 0, "rules"] }],
    schedule: { spans: [{ profile: "main", maximum: 16 }] },
  });
  expect(await ask([withRules({}, [4, 2])])).toMatchObject({
    findings: [{ severity: "error", code: "invalid", path: ["profiles", 0, "capacity", "minimum"] }],
    schedule: null,
  });
  expect((await rig.call("GET", "/busway/autoscale")).status).toBe(404);
});

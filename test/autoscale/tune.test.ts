import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { checkSetting } from "../../src/autoscale/check/check.ts";
import { readSettingResource } from "../../src/autoscale/setting/read-setting.ts";
import { writeSettingResource } from "../../src/autoscale/setting/write-setting.ts";
import { replay } from "../../src/autoscale/simulate/replay.ts";
import { settingPolicy } from "../../src/autoscale/simulate/setting-policy.ts";
import { composeSetting } from "../../src/autoscale/tune/compose.ts";
import { Floors } from "../../src/autoscale/tune/floors.ts";
import { frameOf } from "../../src/autoscale/tune/frame.ts";
import { CASES } from "../../src/autoscale/tune/outcome.ts";
import { quickPolicy } from "../../src/autoscale/tune/quick-policy.ts";
import { readTuneOptions } from "../../src/autoscale/tune/read-options.ts";
import { CHOICES } from "../../src/autoscale/tune/recipe.ts";
import { tune } from "../../src/autoscale/tune/tune.ts";
import { temporaryFolder } from "../auth/support.ts";
import { commandFor } from "../support/command.ts";
import { DAY, loadOf, MONDAY, noise, office, restless } from "./loads.ts";
import { useRig } from "./rig.ts";
import { inIf, MINUTE, outIf, profile, URI, uriOf } from "./support.ts";

const CPU_RULES = [
  outIf("NamespaceCpuUsage > 75"),
  inIf("NamespaceCpuUsage < 25", "next", { cooldown: "PT1H" }),
];
const settingOf = (profiles = [profile(CPU_RULES, [1, 8])], more = {}) => ({
  enabled: true,
  targetResourceUri: URI,
  profiles,
  ...more,
});
const tuned = (load, options = {}, json = settingOf()) =>
  tune({ present: readSettingResource(json), load, options, nowMs: MONDAY });

test("the search's shortcut plays any recipe exactly as its setting plays, and check finds nothing in it", () => {
  const cpu = loadOf(
    4,
    (minute) => (minute % 1000 < 40 ? Number.NaN : restless(minute)),
    MONDAY + 7 * MINUTE,
  );
  const loads = [cpu, { ...cpu, memory: loadOf(4, (minute) => restless(minute + 5000) / 4).cpu }];
  const { setting: present } = readSettingResource(settingOf([profile(CPU_RULES, [1, 16, 4])]));
  const knobs = Object.entries(CHOICES).map(([name, values]) => [name, fc.constantFrom(...values)]);
  const property = fc.property(
    fc.record(Object.fromEntries(knobs)),
    fc.constantFrom(...CASES),
    fc.constantFrom(...loads),
    fc.constantFrom("UTC", "India Standard Time"),
    (recipe, assumptions, load, timeZone) => {
      const frame = frameOf(present, load, { timeZone });
      const schedule = new Floors(load, timeZone, frame.sizes, 6);
      const floors = schedule.of(recipe);
      const setting = composeSetting(frame, recipe, floors);
      const quick = quickPolicy({ frame, recipe, floors, hourOfWeek: schedule.hourOfWeek }, assumptions);
      const { units } = replay(load, settingPolicy(setting, assumptions));
      expect(replay(load, quick).units.join()).toBe(units.join());
      expect(setting.profiles.length).toBeLessThanOrEqual(6);
      expect(checkSetting({ setting }, { nowMs: MONDAY }).findings).toEqual([]);
    },
  );
  fc.assert(property, { seed: 8, numRuns: 30 });
});

test("office hours get a schedule that holds in every case, and what tuning cannot judge is kept", () => {
  const fixedDate = { start: "2031-01-01T00:00:00", end: "2031-01-02T00:00:00", timeZone: "UTC" };
  const rules = [
    ...CPU_RULES,
    outIf("ActiveMessages > 1000", "+1", { statistic: "Sum" }),
    outIf("NamespaceMemoryUsage > 50"),
  ];
  const json = settingOf([profile(rules, [1, 8]), profile([], [16, 16], { name: "sale", fixedDate })], {
    notifications: [{ operation: "Scale", webhooks: [{ serviceUri: "https://example.com/hook" }] }],
  });
  const result = tuned(loadOf(16, office), {}, json);
  const { setting } = result.resource;
  const present = readSettingResource(json).setting;

  expect(result).toMatchObject({
    verdict: "better",
    findings: [],
    heldOut: { tuned: { overloadedMinutes: 0 } },
  });
  expect(result.heldOut.from).toBe(result.fitted.until);
  for (const each of result.heldOut.cases) expect(each.tuned.unitHours).toBeLessThan(each.present.unitHours);
  expect(readSettingResource(writeSettingResource(result.resource)).setting).toEqual(setting);
  expect(setting).toMatchObject({ targetResourceUri: URI, notifications: present.notifications });
  expect(setting.profiles.at(-1)).toEqual(present.profiles[1]);
  expect(setting.profiles[0]).toMatchObject({
    capacity: { minimum: 8, maximum: 8 },
    recurrence: { schedule: { hours: [9], days: ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"] } },
  });
  const others = setting.profiles[1].rules.filter(
    (rule) => rule.metricTrigger.metricName !== "NamespaceCpuUsage",
  );
  expect(
    others.map(({ metricTrigger, scaleAction }) => `${scaleAction.direction} ${metricTrigger.threshold}`),
  ).toEqual(["Decrease 24", "Increase 1000", "Increase 50"]);
});

test("a budget and a tolerance are met at worst, the same way each time, or said to be out of reach", () => {
  const load = loadOf(2, restless);
  const frugal = tuned(load, { budget: 3600 });
  expect(frugal.fitted.tuned.unitHoursPerMonth).toBeLessThanOrEqual(3600);
  expect(tuned(load, { budget: 3600 })).toEqual(frugal);
  expect(frugal.notes).toContainEqual(expect.stringContaining("too little data"));

  const careful = tuned(load, { tolerance: 1, maximum: 16 });
  expect(careful.fitted.tuned.overloadedPercent).toBeLessThanOrEqual(1);
  expect(careful.tradeOff.filter(({ isChosen }) => isChosen)).toMatchObject([careful.fitted.tuned]);
  expect(tuned(load, { budget: 100 })).toMatchObject({ meetsGoal: false });
});

test("a setting that fails on the data held out is not recommended", () => {
  const quietThenBusy = (minute) => (minute < 3 * DAY ? 30 : 600) + noise(minute);
  const result = tuned(
    loadOf(4, quietThenBusy),
    { minimum: 1, tolerance: 0 },
    settingOf([profile([], [8, 8])]),
  );
  expect(result).toMatchObject({ verdict: "present-is-better", meetsGoal: false });
});

test("a rule on another namespace's CPU is kept", () => {
  const foreign = outIf("NamespaceCpuUsage > 90", "next", { metricResourceUri: uriOf("other") });
  const { setting } = readSettingResource(settingOf([profile([...CPU_RULES, foreign])]));
  expect(frameOf(setting, loadOf(1, office), {}).commonRules.at(-1)).toEqual(setting.profiles[0].rules[2]);
});

test("what cannot be tuned is refused", () => {
  expect(() => tuned(loadOf(0.5, office))).toThrow(/too little data/);
  expect(() => tuned(loadOf(2, office), {}, settingOf([profile([], [2, 2])]))).toThrow(/--min, --max/);
  expect(() => readTuneOptions({ budget: 1, maxOverload: 1 }, 1)).toThrow(/not both/);
  expect(() => readTuneOptions({ budget: "2,500" }, 1)).toThrow(/such as 2500/);
  expect(readTuneOptions({ maxOverload: "0,5%", timeZone: "Europe/Berlin" }, 1)).toMatchObject({
    tolerance: 0.5,
    timeZone: "W. Europe Standard Time",
  });
});

test.each([
  ["utc", "UTC"],
  ["europe/berlin", "W. Europe Standard Time"],
  ["tokyo standard time", "Tokyo Standard Time"],
  ["+05:30", "India Standard Time"],
])("the zone %s becomes one that Azure knows", (timeZone, id) => {
  expect(readTuneOptions({ timeZone }, 1).timeZone).toBe(id);
});

test("the command writes a setting that check passes", async () => {
  const [file, csv, out] = ["setting.json", "load.csv", "tuned.json"].map((name) =>
    join(temporaryFolder(), name),
  );
  const rows = Array.from(
    { length: 4 * 288 },
    (_, row) => `${new Date(MONDAY + row * 5 * MINUTE).toISOString()},${office(row * 5)}`,
  );
  writeFileSync(file, JSON.stringify(settingOf()));
  writeFileSync(csv, ["time,requests", ...rows].join("\n"));
  const { run, json } = commandFor({ url: "http://127.0.0.1:1", adminToken: "unused" });

  const { stdout, stderr } = await run([
    "autoscale",
    "tune",
    file,
    "--load",
    csv,
    "--unit-capacity",
    "100",
    "--out",
    out,
  ]);
  expect(stderr).toContain("Tuning: 100%");
  expect(stdout).toMatch(/<- chosen.*held out.*10 min +last-rule/s);
  expect(JSON.parse(readFileSync(out, "utf8"))).toMatchObject({ properties: { targetResourceUri: URI } });
  expect((await json(["autoscale", "check", out])).findings).toEqual([]);
});

test("the host tunes on a namespace's own history, and saves nothing", async () => {
  const rig = await useRig();
  await rig.put([profile(CPU_RULES, [2, 8])], { enabled: false });
  await rig.pass(60);
  const early = await rig.call("POST", "/busway/autoscale/tune", {});
  expect(early).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringMatching(/too little data/) } },
  });

  await rig.pass(2 * DAY);
  const result = await rig.ask("POST", "/autoscale/tune", { minimum: 1 });
  expect(result.heldOut).toMatchObject({
    present: { unitHoursPerMonth: 1460 },
    tuned: { unitHoursPerMonth: 730 },
  });
  expect((await rig.ask("GET", "/autoscale")).resource.properties.profiles).toMatchObject([{ name: "main" }]);
  await rig.ask("PUT", "/autoscale", result.resource);
});

test("a cheaper setting that is passed over for its near misses is pointed out, and a tolerance finds it", () => {
  const load = loadOf(4, (minute) => (minute % DAY < 720 ? 390 : 195));
  const json = settingOf([profile([], [8, 8])]);
  const bounds = { minimum: 1, maximum: 8 };
  const usual = tuned(load, bounds, json);
  expect(usual.notes.join()).toMatch(/costs \d+% less overloaded no more.*tolerance for overload of 0%/);
  const least = tuned(load, { ...bounds, tolerance: 0 }, json);
  expect(least.fitted.tuned.unitHours).toBeLessThan(usual.fitted.tuned.unitHours);
  expect(least.notes.join()).not.toContain("overloaded no more");
});

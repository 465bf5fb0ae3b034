import fc from "fast-check";
import { expect, test } from "vitest";
import { activeProfile, planOf } from "../../src/autoscale/decision/plan.ts";
import { readSetting } from "../../src/autoscale/setting/read-setting.ts";
import { DAYS } from "../../src/autoscale/setting/setting.ts";
import { instantOf, TIME_ZONES } from "../../src/autoscale/setting/time-zones.ts";
import { MINUTE, NOON, profile, weekly } from "./support.ts";

const EASTERN = "Eastern Standard Time";
const fallback = profile([], [1, 1], { name: "default" });
const fixed = (name, fixedDate) => profile([], [1, 1], { name, fixedDate });

/** The profile at a time, and each switch in the days after it. */
function switches(profiles, from, days) {
  const setting = readSetting({ profiles });
  const endMs = Date.parse(from) + days * 1440 * MINUTE;
  const lines = [];
  for (let span = { fromMs: Date.parse(from) }; span; ) {
    lines.push(
      `${new Date(span.fromMs).toISOString().slice(5, 16)} ${activeProfile(setting, span.fromMs)?.profile.name}`,
    );
    span = planOf(setting).schedule.nextChange(span.fromMs, endMs - span.fromMs);
  }
  return lines;
}

test("a recurrence lasts until another starts, so the default is never reached", () => {
  const profiles = [fallback, weekly("A", "Monday", "04:00"), weekly("B", "Saturday", "00:01")];
  expect(switches(profiles, "2030-01-02T00:00Z", 7)).toEqual([
    "01-02T00:00 A",
    "01-05T00:01 B",
    "01-07T04:00 A",
  ]);
  expect(switches([fallback, weekly("lone", "Saturday", "06:00")], "2030-01-02T00:00Z", 30)).toEqual([
    "01-02T00:00 lone",
  ]);
});

test("a companion ends a profile each day", () => {
  const profiles = [weekly("A", "Saturday Sunday", "06:00"), weekly("rest", "Saturday Sunday", "19:00")];
  expect(switches(profiles, "2030-01-02T00:00Z", 7)).toEqual([
    "01-02T00:00 rest",
    "01-05T06:00 A",
    "01-05T19:00 rest",
    "01-06T06:00 A",
    "01-06T19:00 rest",
  ]);
});

test("the first listed wins a tie, across zones and weeks too", () => {
  const profiles = [weekly("first", "Sunday", "02:00"), weekly("second", "Saturday", "21:00", EASTERN)];
  expect(switches(profiles, "2030-01-02T00:00Z", 14)).toEqual(["01-02T00:00 first"]);
});

test("a fixed date comes first, in its zone's time whatever the suffix, through its last minute", () => {
  const profiles = [
    weekly("weekly", "Monday", "00:00"),
    fixed("sale", { timeZone: EASTERN, start: "2030-01-03T00:00:00Z", end: "2030-01-03T23:59:00Z" }),
    fixed("long", { start: "2030-01-03T02:00:00+01:00", end: "2030-01-05" }),
  ];
  expect(switches(profiles, "2030-01-02T00:00Z", 7)).toEqual([
    "01-02T00:00 weekly",
    "01-03T01:00 long",
    "01-03T05:00 sale",
    "01-04T05:00 long",
    "01-05T00:01 weekly",
  ]);
});

test("outside a lone fixed date no profile applies", () => {
  const profiles = [fixed("day", { start: "2030-01-03T00:00", end: "2030-01-03T23:59" })];
  expect(switches(profiles, "2030-01-02T00:00Z", 7)).toEqual([
    "01-02T00:00 undefined",
    "01-03T00:00 day",
    "01-04T00:00 undefined",
  ]);
});

test("a skipped time starts when the clocks jump, and a repeated one starts once", () => {
  const profiles = (time) => [
    weekly("on", "Sunday", time, EASTERN),
    weekly("off", "Sunday", "12:00", EASTERN),
  ];
  expect(switches(profiles("02:30"), "2030-03-03T00:00Z", 15).slice(1)).toEqual([
    "03-03T07:30 on",
    "03-03T17:00 off",
    "03-10T07:00 on",
    "03-10T16:00 off",
    "03-17T06:30 on",
    "03-17T16:00 off",
  ]);
  const repeated = [weekly("on", "Sunday", "01:10", EASTERN), weekly("off", "Sunday", "01:40", EASTERN)];
  expect(switches(repeated, "2030-11-03T00:00Z", 1).slice(1)).toEqual(["11-03T05:10 on", "11-03T05:40 off"]);
});

test("every Windows zone is known to the runtime", () => {
  expect(TIME_ZONES.length).toBeGreaterThan(107);
  expect(TIME_ZONES.filter((zone) => !Number.isFinite(instantOf(NOON, zone)))).toEqual([]);
});

test("the choice does not depend on which times were asked before", () => {
  const start = fc.tuple(
    fc.constantFrom(...DAYS),
    fc.nat(23),
    fc.constantFrom("UTC", EASTERN, "Line Islands Standard Time"),
  );
  const minutes = fc.array(fc.nat(30 * 1440), { minLength: 5, maxLength: 5 });
  const property = fc.property(fc.array(start, { minLength: 1, maxLength: 3 }), minutes, (starts, times) => {
    const profiles = starts.map(([day, hour, zone], index) => weekly(`${index}`, day, `${hour}:00`, zone));
    const used = readSetting({ profiles });
    for (const nowMs of times.map((minute) => NOON + minute * MINUTE)) {
      expect(activeProfile(used, nowMs).profile).toEqual(
        activeProfile(readSetting({ profiles }), nowMs).profile,
      );
    }
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { calendarOf } from "../../portal/pages/scale/model/calendar.ts";
import { toDraft, toResource } from "../../portal/pages/scale/model/draft.ts";
import { readProfiles } from "../../portal/pages/scale/model/read-profiles.ts";
import { fromFields, toFields } from "../../portal/pages/scale/model/rules.ts";
import { formatClock, parseClock, WEEKDAYS } from "../../portal/pages/scale/model/week-time.ts";
import { inPageWords } from "../../portal/pages/scale/model/wording.ts";
import { writeProfiles } from "../../portal/pages/scale/model/write-profiles.ts";
import { zonesOf } from "../../portal/pages/scale/model/zones.ts";
import { checkDraft } from "../../src/autoscale/check/check.ts";
import { ProfileSchedule } from "../../src/autoscale/decision/schedule.ts";
import { displayName } from "../../src/autoscale/setting/companion-name.ts";
import { readSettingResource } from "../../src/autoscale/setting/read-setting.ts";
import { ianaNameOf, TIME_ZONES } from "../../src/autoscale/setting/time-zones.ts";
import { writeSettingResource } from "../../src/autoscale/setting/write-setting.ts";
import { inIf, NOON, outIf, profile, weekly } from "../autoscale/support.ts";

const HOUR = 3_600_000;
const MONDAY = Date.parse("2029-12-31T00:00:00Z");
const TOKYO = "Tokyo Standard Time";
const timeZones = TIME_ZONES.map((id) => ({ id, iana: ianaNameOf(id) }));
const { offsetOf } = zonesOf({ timeZones, now: new Date(NOON).toISOString() });

/** As the server gives a setting back. */
const stored = (profiles, more = {}) => writeSettingResource(readSettingResource({ profiles, ...more }));
const MAIN = stored([profile([outIf("NamespaceCpuUsage > 75"), inIf("NamespaceCpuUsage < 25")], [1, 8])])
  .properties.profiles[0];
const DEFAULT = { id: 0, ...MAIN };

function condition(name, days, times, timeZone = "UTC") {
  const [start, end] = times.split("-").map(parseClock);
  const schedule = {
    timeZone,
    days: days.split(" "),
    hours: [Math.floor(start / 60)],
    minute: start % 60,
    end,
  };
  return { ...DEFAULT, id: name, name, units: "4", weekly: schedule };
}

const write = (...conditions) => writeProfiles({ conditions, keepsDefaultProfile: false }, offsetOf);
const companionName = (name, ended) => JSON.stringify({ name, for: ended });
const companion = (ended, days, time) => ({
  ...MAIN,
  name: companionName("main", ended),
  recurrence: weekly("", days, time).recurrence,
});

function summary(profiles) {
  return profiles.map(({ name, recurrence }) => {
    const { days, hours, minutes } = recurrence?.schedule ?? {};
    return days ? `${name} ${days.join(" ")} ${formatClock(hours[0] * 60 + minutes[0])}` : name;
  });
}

/** What the engine applies in each hour of a week. */
function hourly(profiles) {
  const schedule = new ProfileSchedule(profiles);
  return Array.from({ length: 168 }, (_, hour) => {
    const applied = profiles[schedule.at(MONDAY + hour * HOUR).profile];
    return `${displayName(applied)} ${applied.capacity.maximum} ${applied.rules.length}`;
  });
}

describe("writing an end time", () => {
  test("makes a copy of the default that starts then, as Azure's portal does", () => {
    const profiles = write(DEFAULT, condition("weekend", "Saturday Sunday", "06:00-18:00"));
    expect(profiles).toEqual([
      weekly("weekend", "Saturday Sunday", "06:00", "UTC", [4, 4]),
      companion("weekend", "Saturday Sunday", "18:00"),
    ]);
  });

  test("an overnight condition ends on the following day", () => {
    expect(summary(write(DEFAULT, condition("night", "Friday Saturday", "22:00-06:30")))).toEqual([
      "night Friday Saturday 22:00",
      '{"name":"main","for":"night"} Saturday Sunday 06:30',
    ]);
  });

  test("whole days in a row end once", () => {
    expect(summary(write(DEFAULT, condition("weekend", "Saturday Sunday", "00:00-00:00")))[1]).toBe(
      '{"name":"main","for":"weekend"} Monday 00:00',
    );
  });

  test("a condition that ends inside another resumes it, on the days when that one holds", () => {
    const office = condition("office", "Monday", "09:00-17:00");
    const profiles = write(DEFAULT, office, condition("lunch", "Monday Tuesday", "12:00-13:00"));
    expect(summary(profiles).slice(2)).toEqual([
      '{"name":"main","for":"office"} Monday 17:00',
      '{"name":"office","for":"lunch"} Monday 13:00',
      '{"name":"main","for":"lunch"} Tuesday 13:00',
    ]);
    expect(checkDraft({ profiles }, { nowMs: NOON }).findings.map(({ code }) => code)).not.toContain(
      "profiles-overlap",
    );
  });

  test("the default stays a profile while no companion carries it", () => {
    const dated = { ...DEFAULT, id: 1, name: "sale", fixedDate: { start: "2030-01-01", end: "2030-01-02" } };
    expect(summary(write(DEFAULT, dated, condition("on", "Monday", "06:00")))).toEqual([
      "main",
      "sale",
      "on Monday 06:00",
    ]);
  });

  test("whatever the overlaps and zones, the engine applies the condition under way that started last", () => {
    const hour = fc.integer({ min: 0, max: 23 });
    const shape = fc.tuple(
      fc.subarray([...WEEKDAYS], { minLength: 1 }),
      hour,
      hour,
      fc.constantFrom("UTC", TOKYO),
    );
    const property = fc.property(fc.array(shape, { minLength: 1, maxLength: 4 }), (shapes) => {
      const expected = Array(168).fill({ text: "main 8 2", age: Infinity });
      const conditions = shapes.map(([days, start, end, zone], index) => {
        for (const day of days) {
          const first = WEEKDAYS.indexOf(day) * 24 + start + (zone === TOKYO ? 168 - 9 : 0);
          for (let age = 0; age < ((end - start + 24) % 24 || 24); age++) {
            const at = (first + age) % 168;
            if (age < expected[at].age) expected[at] = { text: `c${index} 4 0`, age };
          }
        }
        return condition(
          `c${index}`,
          days.join(" "),
          `${formatClock(start * 60)}-${formatClock(end * 60)}`,
          zone,
        );
      });
      const profiles = write(DEFAULT, ...conditions);
      expect(hourly(profiles)).toEqual(expected.map(({ text }) => text));
      expect(hourly(writeProfiles(readProfiles(profiles, offsetOf), offsetOf))).toEqual(hourly(profiles));
    });
    fc.assert(property, { seed: 7, numRuns: 60 });
  });
});

describe("reading profiles", () => {
  const weekend = weekly("weekend", "Saturday Sunday", "06:00", "UTC", [2, 2]);
  const read = (...profiles) => readProfiles(stored(profiles).properties.profiles, offsetOf);
  const ends = ({ conditions }) => conditions.map((each) => [each.name, each.weekly?.end]);

  test("companions become end times, and give the default back", () => {
    const office = condition("office", "Monday", "09:00-17:00");
    const set = read(...write(DEFAULT, office, condition("lunch", "Monday Tuesday", "12:00-13:00")));
    expect(ends(set)).toEqual([
      ["main", undefined],
      ["office", 1020],
      ["lunch", 780],
    ]);
    expect(set.conditions[0]).toMatchObject({ ...MAIN, weekly: undefined });
  });

  test("an edit of the default reaches every copy, and the original that Azure's command line keeps", () => {
    const spaced = {
      ...companion("", "Saturday Sunday", "18:00"),
      name: '{"name": "main", "for": "weekend"}',
    };
    const set = read(MAIN, weekend, spaced);
    const conditions = set.conditions.with(0, { ...set.conditions[0], name: "usual", units: "16" });
    expect(
      writeProfiles({ ...set, conditions }, offsetOf).map(({ name, capacity }) => [name, capacity.maximum]),
    ).toEqual([
      ["usual", "16"],
      ["weekend", "2"],
      [companionName("usual", "weekend"), "16"],
    ]);
  });

  test("a companion that names nothing ends the one condition that has no end", () => {
    const set = read(weekend, companion("an older name", "Saturday Sunday", "18:00"));
    expect(ends(set)).toEqual([
      ["main", undefined],
      ["weekend", 1080],
    ]);
  });

  test.each([
    [
      "differs from the default",
      [MAIN, weekend, { ...companion("weekend", "Saturday Sunday", "18:00"), rules: [] }],
    ],
    ["starts on other days", [weekend, companion("weekend", "Monday", "18:00")]],
  ])("a companion that %s stays a condition of its own", (_case, profiles) => {
    expect(writeProfiles(read(...profiles), offsetOf)).toEqual(stored(profiles).properties.profiles);
  });

  test("whatever a template holds, writing it back changes nothing that the engine does", () => {
    const name = fc.constantFrom("a", "b", "main");
    const names = fc.oneof(
      name,
      fc.tuple(name, name).map(([copied, ended]) => companionName(copied, ended)),
    );
    const days = fc.subarray(["Saturday", "Sunday", "Monday"], { minLength: 1, maxLength: 2 });
    const one = fc
      .tuple(names, days, fc.constantFrom("06:00", "18:00", "22:00"), fc.constantFrom(2, 2, 4))
      .map(([name, days, time, units]) => weekly(name, days.join(" "), time, "UTC", [units, units]));
    const property = fc.property(
      fc.array(one, { minLength: 1, maxLength: 5 }),
      fc.boolean(),
      (list, hasDefault) => {
        const { profiles } = stored(hasDefault ? [profile([], [2, 2]), ...list] : list).properties;
        expect(hourly(writeProfiles(readProfiles(profiles, offsetOf), offsetOf))).toEqual(hourly(profiles));
      },
    );
    fc.assert(property, { seed: 7, numRuns: 150 });
  });

  const sample = new URL("../../../shared/samples/autoscale/azcli-recurring.response.json", import.meta.url);
  test.skipIf(!existsSync(sample))(
    "a setting that Azure's command line made has no companion left over",
    () => {
      const { profiles } = writeSettingResource(
        readSettingResource(JSON.parse(readFileSync(sample, "utf8"))),
      ).properties;
      const set = readProfiles(profiles, offsetOf);
      expect(set.conditions.filter(({ name }) => name.startsWith("{"))).toEqual([]);
      expect(hourly(writeProfiles(set, offsetOf))).toEqual(hourly(profiles));
    },
  );
});

describe("a setting from a template", () => {
  const dimensions = [{ DimensionName: "EntityName", Operator: "NotEquals", Values: ["a", "b"] }];
  const unusual = outIf("ActiveMessages/each >= 0.5", "+50%", {
    dimensions,
    timeWindow: "PT1H",
    cooldown: "PT90S",
    metricResourceLocation: "x",
  });
  const twice = weekly("twice", "Monday", "06:15");
  twice.recurrence.schedule.hours = [6, 18];
  const dated = profile([], [2, 4], {
    name: "sale",
    fixedDate: { start: "2030-01-01T00:00:30+02:00", end: "2030-01-02" },
  });
  const resource = stored([twice, dated, profile([unusual])], {
    tags: { team: "a" },
    predictiveAutoscalePolicy: { scaleMode: "ForecastOnly" },
    notifications: [{ webhooks: [{ serviceUri: "http://127.0.0.1/a", properties: { key: "value" } }] }],
  });

  test("is untouched until a condition changes", () => {
    expect(toResource(toDraft(resource, offsetOf), offsetOf)).toBe(resource);
  });

  test("keeps all that an edit is not about", () => {
    const draft = toDraft(resource, offsetOf);
    const [main] = draft.conditions;
    const rules = [fromFields({ ...toFields(main.rules[0]), threshold: "9" }, main.rules[0])];
    const expected = structuredClone(resource);
    expected.properties.profiles.unshift(expected.properties.profiles.pop());
    expected.properties.profiles[0].rules[0].metricTrigger.threshold = 9;
    expect(
      toResource({ ...draft, conditions: draft.conditions.with(0, { ...main, rules }) }, offsetOf),
    ).toEqual(expected);
  });
});

test("the calendar lays this week's fixed dates over the schedule, in the schedule's zone", () => {
  const fixedDate = { timeZone: "UTC", start: "2030-01-04T13:00:00", end: "2030-01-04T15:59:00" };
  const sale = { ...DEFAULT, id: 1, name: "sale", fixedDate };
  const profiles = write(DEFAULT, sale, condition("night", "Friday", "20:00-06:00", TOKYO));
  const days = calendarOf(checkDraft({ profiles }, { nowMs: NOON }).schedule, NOON, (atMs) =>
    offsetOf(TOKYO, atMs),
  );
  const texts = days.map(({ stretches }) =>
    stretches.map((each) => `${each.from / 60} ${each.profile}`).join(", "),
  );
  expect(texts.slice(3)).toEqual([
    "0 main",
    "0 main, 20 night, 22 sale",
    "0 sale, 1 night, 6 main",
    "0 main",
  ]);
  expect(days.filter(({ now }) => now !== undefined)).toMatchObject([{ name: "Wednesday", now: 21 * 60 }]);
});

test("the server's words become the page's, except inside a user's names", () => {
  expect(
    inPageWords("Azure's profile 'PT5M profile' reads NamespaceCpuUsage over PT1H, and Busway's too."),
  ).toBe("Azure's condition 'PT5M profile' reads CPU over 60 minutes, and Busway's too.");
});

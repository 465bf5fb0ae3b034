import { expect, test } from "vitest";
import { durationMs, parseDuration } from "../../src/resources/duration.ts";

test.each([
  ["PT1M", 60_000],
  ["PT60S", 60_000],
  ["PT1.001S", 1001],
  ["PT0.5S", 500],
  ["P14D", 14 * 86_400_000],
  ["P0DT0H5M0S", 300_000],
  ["P1DT2H3M4S", 93_784_000],
  ["P1Y2M", 425 * 86_400_000],
])("%s is %d ms", (text, ms) => {
  expect(durationMs(text)).toBe(ms);
});

test.each([
  [".NET and JavaScript", "P10675199DT2H48M5.4775807S"],
  ["Python", "P10675199DT2H48M5.477539S"],
  ["Java", "PT256204778H48M5.4775807S"],
  ["Bicep modules", "P10675198DT2H48M5.477S"],
  ["whole days", "P10675199D"],
])("the maximum as spelt by %s is unlimited", (_, text) => {
  expect(durationMs(text)).toBe(Infinity);
});

test.each([
  "",
  "P",
  "PT",
  "P1DT",
  "PT1",
  "-PT1M",
  "P1W",
  "PT1.5M",
  "PT1S1M",
  "1M",
  "P10675200D",
  `P${"9".repeat(400)}D`,
])("%j is no duration", (text) => {
  expect(parseDuration(text)).toBeUndefined();
});

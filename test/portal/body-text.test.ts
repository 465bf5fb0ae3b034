import fc from "fast-check";
import { expect, test } from "vitest";
import { indentJson } from "../../portal/pages/messages/body-text.ts";

test("indents JSON as JSON.stringify does", () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, undefined, 2));
  });
  fc.assert(property, { seed: 1 });
});

test("keeps what parsing would lose, and grows no faster than deep nesting does", () => {
  expect(indentJson(' {"a" :1.10,"a":9007199254740993}')).toBe('{\n  "a": 1.10,\n  "a": 9007199254740993\n}');
  expect(indentJson(`${"[".repeat(10_000)}1${"]".repeat(10_000)}`).length).toBeLessThan(20_000 * 70);
});

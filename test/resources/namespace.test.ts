import { expect, test } from "vitest";
import { describeNamespace } from "../../src/resources/namespace.ts";
import { refusalOf } from "./refusal.ts";

const key = (byte) => Buffer.alloc(32, byte).toString("base64");

function namespace(settings = {}) {
  let keyCount = 0;
  return describeNamespace({ name: "shop", ...settings }, () => key(++keyCount));
}

test("a namespace is Premium with 16 units and a root rule", () => {
  expect(namespace()).toStrictEqual({
    name: "shop",
    tier: "Premium",
    units: 16,
    authorizationRules: [
      {
        name: "RootManageSharedAccessKey",
        rights: ["Listen", "Send", "Manage"],
        primaryKey: key(1),
        secondaryKey: key(2),
      },
    ],
  });
});

test("describing it again keeps its keys", () => {
  const first = namespace({ authorizationRules: [{ name: "app", rights: ["send"] }] });
  expect(first.authorizationRules.map(({ name }) => name)).toEqual(["RootManageSharedAccessKey", "app"]);
  expect(describeNamespace(first, () => key(9))).toStrictEqual(first);
});

test("tiers ignore case, and only Premium has units", () => {
  expect(namespace({ tier: "PREMIUM", units: "4" })).toMatchObject({ tier: "Premium", units: 4 });
  expect(namespace({ tier: "standard" })).not.toHaveProperty("units");
});

test.each(["a", "Orders-2", "x".repeat(50)])("it may be named %s", (name) => {
  expect(namespace({ name }).name).toBe(name);
});

test.each([
  [{ tier: "gold" }, "Basic, Standard or Premium"],
  [{ units: 3 }, "1, 2, 4, 8 or 16"],
  [{ tier: "Basic", units: 1 }, "has no messaging units"],
  [{ unit: 1 }, "Did you mean 'units'?"],
  [{ name: undefined }, "'Name' is missing"],
  [{ name: "" }, "1 to 50"],
  [{ name: "x".repeat(51) }, "1 to 50"],
  [{ name: "1st" }, "begin with a letter"],
  [{ name: "a-" }, "end with a letter or a digit"],
  [{ name: "a.b" }, "only letters, digits and hyphens"],
])("%j is refused", (settings, text) => {
  expect(refusalOf(() => namespace(settings)).message).toContain(text);
});

test("the root rule is one of the twelve", () => {
  const authorizationRules = Array.from({ length: 12 }, (_, index) => ({
    name: `r${index}`,
    rights: ["Send"],
  }));
  expect(refusalOf(() => namespace({ authorizationRules })).message).toContain("at most 12");
  expect(namespace({ authorizationRules: authorizationRules.slice(1) }).authorizationRules).toHaveLength(12);
});

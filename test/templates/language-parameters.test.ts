import { describe, expect, test } from "vitest";
import { resultOf } from "./evaluate.ts";

describe("parameters", () => {
  const parameters = {
    size: { type: "Int", minValue: 1, maxValue: 16, defaultValue: 2 },
    tier: { type: "string", allowedValues: ["Standard", "Premium"], defaultValue: "Premium" },
    label: { type: "string", defaultValue: "[concat(parameters('TIER'), parameters('size'))]" },
    on: { type: "bool", defaultValue: "false" },
    list: { type: "array", defaultValue: [] },
    password: { type: "secureString", minLength: 12, defaultValue: "long-enough-default" },
  };
  const all = ["[parameters('label')]", "[parameters('on')]", "[parameters('list')]"];
  const given = (options) => resultOf(all, { parameters }, options);

  test("a value wins over the file, the file over the default, and null asks for the default", () => {
    const file = {
      parameters: { Size: { value: 4, comment: "for tests" }, tier: { value: null }, on: { value: true } },
    };
    expect(given({ parameters: file })).toEqual(["Premium4", true, []]);
    expect(given({ parameters: file, values: { size: "8", ON: "False", list: '["[a]"]' } })).toEqual([
      "Premium8",
      false,
      ["[a]"],
    ]);
  });

  test.each([
    [
      { values: { size: "many" } },
      /parameters\.size: The parameter 'size' must be a whole number, but is the text 'many'/,
    ],
    [{ values: { size: "32" } }, /must be 16 or less, but is 32/],
    [{ values: { teir: "x" } }, /no parameter 'teir'\. Did you mean 'tier'\?/],
    [
      { parameters: { parameters: { tier: { value: "Gold" } } } },
      /^dev\.json:3:5: parameters\.tier: .* must be 'Standard' or 'Premium'/,
    ],
    [{ parameters: { parameters: { size: 4 } } }, /^dev\.json:3:5: .*written as \{ "value": \.\.\. \}/],
    [{ values: { password: "hunter2" } }, /must be at least 12 long, but is a secret that is not\.$/],
  ])("%j is refused", (options, message) => {
    expect(() => given(options)).toThrow(message);
  });

  test("all that are missing are named at once", () => {
    const needy = { parameters: { a: { type: "string" }, b: { type: "int" } } };
    expect(() => resultOf(1, needy)).toThrow(
      "No value is given for 'a', 'b'. Use --parameters FILE, or --param a=VALUE --param b=VALUE.",
    );
  });

  test("a refusal does not show a secure value", () => {
    expect(() => resultOf("[fail(concat('Bad: ', parameters('password')))]", { parameters })).toThrow(
      /Bad: \*\*\*$/,
    );
    expect(() => resultOf("[int(toUpper(parameters('password')))]", { parameters })).toThrow(
      /but is a secret that is not\.$/,
    );
  });

  test("defined types are checked at every depth", () => {
    const definitions = {
      entity: {
        type: "object",
        discriminator: { propertyName: "kind", mapping: { queue: { $ref: "#/definitions/queue" } } },
      },
      queue: {
        type: "object",
        properties: {
          kind: { type: "string" },
          name: { type: "string" },
          size: { type: "int", nullable: true },
        },
        additionalProperties: false,
      },
    };
    const typed = {
      definitions,
      parameters: { all: { type: "array", nullable: true, items: { $ref: "#/definitions/entity" } } },
    };
    const check = (all) => resultOf("[parameters('all')]", typed, { values: { all } });
    expect(check(undefined)).toBe(null);
    expect(check([{ kind: "queue", name: "a" }])).toHaveLength(1);
    expect(() => check([{ kind: "queue" }])).toThrow(/at \[0\]\.name must be text, but is missing/);
    expect(() => check([{ kind: "topic" }])).toThrow(/at \[0\]\.kind must be 'queue'/);
    expect(() => check([{ kind: "queue", name: "a", sise: 1 }])).toThrow(/'sise'\. Did you mean 'size'/);
  });
});

import { expect, test } from "vitest";
import { declaredParameters } from "../../src/templates/deployment/declared-parameters.ts";

function declare(parameters, given = {}) {
  const template = { name: "main.json", content: JSON.stringify({ Parameters: parameters, resources: [] }) };
  return declaredParameters({ template, parameters: { name: "p.json", content: given } });
}

test("each parameter says where its value would come from, and no secret is given away", () => {
  const declared = declare(
    {
      size: { type: "INT", defaultValue: 1, allowedValues: [1, 2] },
      name: { type: "string", metadata: { description: "Its name." } },
      tags: { type: "object", defaultValue: { a: 1 } },
      password: { type: "secureString" },
      vaulted: { type: "secureString" },
    },
    { SIZE: { value: 2 }, password: { value: "s3cret" }, vaulted: { reference: { secretName: "a" } } },
  );
  expect(declared).toEqual([
    { name: "size", type: "Int", fallback: "file", fallbackValue: "2", allowedValues: ["1", "2"] },
    { name: "name", type: "String", fallback: "none", description: "Its name." },
    { name: "tags", type: "Object", fallback: "default", fallbackValue: '{"a":1}' },
    { name: "password", type: "SecureString", fallback: "file" },
    { name: "vaulted", type: "SecureString", fallback: "none" },
  ]);
});

test("a faulty declaration is refused with its place", () => {
  expect(() => declare({ size: { type: "number" } })).toThrow(/^main\.json:1:\d+: Parameters\.size/);
});

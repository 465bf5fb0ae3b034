import { describe, expect, test } from "vitest";
import { declareEntities } from "../../src/resources/declarations.ts";
import { entityPath } from "../../src/resources/paths.ts";
import { describeRule } from "../../src/resources/rule.ts";
import { refusalOf } from "./refusal.ts";

describe("a rule", () => {
  const rule = (settings) => describeRule({ name: "r", ...settings });

  test.each([
    [undefined, { kind: "true" }],
    [{ kind: "false" }, { kind: "false" }],
    ["a > 1", { kind: "sql", expression: "a > 1" }],
    [
      { sqlExpression: "a = @a", sqlParameters: { "@a": 1 } },
      { kind: "sql", expression: "a = @a", parameters: { "@a": { type: "int", value: "1" } } },
    ],
    [
      { subject: "s", to: "", applicationProperties: { on: true } },
      { kind: "correlation", label: "s", properties: { on: { type: "boolean", value: "true" } } },
    ],
  ])("reads the filter %j", (filter, expected) => {
    expect(rule({ filter })).toStrictEqual({ name: "r", filter: expected });
    expect(rule({ filter: expected }).filter).toStrictEqual(expected);
  });

  test.each([
    ["2", "string", "2"],
    [-(2 ** 31), "int", "-2147483648"],
    [2 ** 31, "long", "2147483648"],
    [2n ** 63n - 1n, "long", "9223372036854775807"],
    [0.5, "double", "0.5"],
    [new Date(0), "dateTime", "1970-01-01T00:00:00.000Z"],
    [{ type: "duration", value: "PT5M" }, "duration", "PT5M"],
  ])("keeps the type of the value %#", (given, type, value) => {
    expect(rule({ filter: { properties: { p: given } } }).filter.properties).toEqual({ p: { type, value } });
  });

  test("has an action unless it is empty", () => {
    expect(rule({ action: "SET a = 1" }).action).toEqual({ expression: "SET a = 1" });
    expect(rule({ action: { sqlExpression: "" } })).not.toHaveProperty("action");
  });

  test("may be $Default", () => {
    expect(rule({ name: "$default" }).name).toBe("$Default");
  });

  test.each([
    [{ name: "$Other" }, ["name"]],
    [{ filter: {} }, ["filter"]],
    [{ filter: "" }, ["filter"]],
    [{ filter: "a ==" }, ["filter"]],
    [{ filter: 1 }, ["filter"]],
    [{ filter: { lable: "x" } }, ["filter", "lable"]],
    [{ filter: { kind: "true", expression: "a = 1" } }, ["filter", "expression"]],
    [{ filter: { properties: { p: null } } }, ["filter", "properties", "p"]],
    [{ filter: { properties: { p: { type: "int", value: "x" } } } }, ["filter"]],
    [{ filter: { properties: { p: 2n ** 63n } } }, ["filter"]],
    [{ action: "SET" }, ["action"]],
    [{ filters: "a = 1" }, ["filters"]],
  ])("is refused with its place: %#", (settings, path) => {
    expect(refusalOf(() => rule(settings))).toMatchObject({ status: 400, path });
  });
});

describe("a set of entities", () => {
  const declare = (entities) => declareEntities(entities, "Premium");

  test("is flattened, whatever forwards to what", () => {
    const subscriptions = [
      { name: "all" },
      { name: "none", rules: [] },
      { name: "one", rules: [{ name: "r" }] },
    ];
    const declarations = declare({
      queues: [{ name: "first", forwardTo: "T" }],
      topics: [{ name: "t", subscriptions }],
    });
    expect(declarations.map(({ description, rules }) => [entityPath(description), rules?.length])).toEqual([
      ["first", undefined],
      ["t", undefined],
      ["t/Subscriptions/all", undefined],
      ["t/Subscriptions/none", 0],
      ["t/Subscriptions/one", 1],
    ]);
  });

  test("may be empty", () => {
    expect(declare({ queues: undefined })).toEqual([]);
  });

  const inTopic = (...subscriptions) => ({ topics: [{ name: "t", subscriptions }] });

  test.each([
    [
      { queues: [{ name: "a" }, { name: "b", lockDuration: 5 }] },
      "queues[1].lockDuration: The specified value 5",
    ],
    [{ queues: ["a"] }, "queues[0]: Expected a queue"],
    [{ queues: { name: "a" } }, "queues: "],
    [{ queue: [] }, "queue: 'queue' is not a property of a namespace. Did you mean 'queues'?"],
    [{ queues: [{ name: "a" }], topics: [{ name: "A" }] }, "topics[0].name: The name 'A' is already used"],
    [inTopic({ name: "s" }, { name: "S" }), "topics[0].subscriptions[1].name: "],
    [
      inTopic({ name: "s", rules: [{ name: "r" }, { name: "r" }] }),
      "topics[0].subscriptions[0].rules[1].name: ",
    ],
    [inTopic({ name: "s", forwardTo: "gone" }), "topics[0].subscriptions[0].forwardTo: The auto forwarding"],
  ])("is refused with its place: %#", (entities, start) => {
    expect(refusalOf(() => declare(entities)).message.slice(0, start.length)).toBe(start);
  });
});

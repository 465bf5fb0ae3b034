import { describe, expect, test } from "vitest";
import { bodies, numbers, refused, take, takeOne, useMessaging } from "./support.ts";

const useTopic = (...subscriptions) => useMessaging({ topics: [{ name: "t", subscriptions }] });
const filtered = (name, filter, more = {}) => ({ name, rules: [{ name: "r", filter }], ...more });
const having = (body, applicationProperties, more = {}) => ({ body, applicationProperties, ...more });

describe("a topic", () => {
  test("each subscription settles its own copy", async () => {
    const { send, receiver, peek, counts } = await useTopic({ name: "a" }, { name: "b" }, { name: "c" });
    await send("t", "x");
    const [a, b] = [receiver("t/a"), receiver("t/b")];
    await a.completeMessage(await takeOne(a));
    await b.deadLetterMessage(await takeOne(b), { deadLetterReason: "r", deadLetterErrorDescription: "d" });
    expect(await counts("t/a")).toMatchObject({ total: 0 });
    expect(await counts("t/b")).toMatchObject({ active: 0, dead: 1 });
    const [untouched] = await peek("t/c");
    expect(untouched).toMatchObject({ body: "x", deliveryCount: 0 });
    expect(untouched.applicationProperties ?? {}).toEqual({});
  });

  test("a send that nobody wants succeeds, and a later subscription starts empty", async () => {
    const { send, admin, peek } = await useTopic();
    await send("t", "unheard");
    await admin.createSubscription("t", "s");
    await send("t", "heard");
    const copies = await peek("t/s");
    expect(copies).toMatchObject([{ body: "heard", enqueuedSequenceNumber: 2 }]);
    expect(numbers(copies)).toEqual([1]);
  });

  test("it is not received from, and a subscription is not sent to", async () => {
    const { send, receiver } = await useTopic({ name: "s" });
    await refused(takeOne(receiver("t")), "GeneralError", "Receive from one of its subscriptions");
    await refused(send("t/Subscriptions/s", "x"), "GeneralError", "Only a queue or a topic");
  });

  test("filters read application and system properties", async () => {
    const { send, peek } = await useTopic(
      filtered("sql", "size > 5 AND sys.Label LIKE 'or%'"),
      filtered("correlation", { correlationId: "c", applicationProperties: { colour: "red" } }),
      filtered("missing", "size IS NULL"),
      filtered("never", { kind: "false" }),
    );
    await send(
      "t",
      having(1, { size: 9, colour: "red" }, { subject: "order" }),
      having(2, { size: 2, colour: "red" }, { subject: "order", correlationId: "c" }),
      having(3, { colour: "Red" }, { correlationId: "c" }),
    );
    for (const [name, expected] of Object.entries({ sql: [1], correlation: [2], missing: [3], never: [] })) {
      expect(bodies(await peek(`t/${name}`)), name).toEqual(expected);
    }
  });

  test("rules without actions give one copy together, and each action its own", async () => {
    const rules = [
      { name: "plain1" },
      { name: "plain2", filter: "n = 1" },
      { name: "edit", action: "SET n = n + 1; REMOVE secret; SET sys.Label = 'edited'" },
      { name: "hurry", action: "SET sys.TimeToLive = '00:00:05'" },
    ];
    const { send, receiver, counts } = await useTopic({ name: "s", rules });
    await send("t", having("x", { n: 1, secret: "s" }));
    expect(await counts("t/s")).toMatchObject({ total: 3 });
    const copies = await take(receiver("t/s"), 3);
    const of = (rule) => copies.find(({ applicationProperties }) => applicationProperties.RuleName === rule);
    expect(of(undefined).applicationProperties).toEqual({ n: 1, secret: "s" });
    expect(of("edit").applicationProperties).toEqual({ n: 2, RuleName: "edit" });
    expect(of("edit")).toMatchObject({ body: "x", subject: "edited" });
    expect(of("hurry").timeToLive).toBe(5000);
  });

  test("a rule that fails dead-letters its copy, or drops it, and harms no other", async () => {
    const { send, deadLetters, counts } = await useTopic(
      filtered("filter", "n > 1"),
      { name: "action", rules: [{ name: "r", action: "SET m = 1 / zero" }] },
      filtered("drops", "n > 1", { deadLetteringOnFilterEvaluationExceptions: false }),
      { name: "sound" },
    );
    await send("t", having("x", { n: "text", zero: 0 }));
    expect(await deadLetters("t/filter")).toMatchObject([
      {
        deadLetterReason: "FilterException",
        deadLetterErrorDescription: expect.stringContaining("cannot be applied to operands of type 'string'"),
        deadLetterSource: "FilteringEngine",
      },
    ]);
    expect(await deadLetters("t/action")).toMatchObject([{ deadLetterReason: "RuleActionException" }]);
    expect(await counts("t/drops")).toMatchObject({ total: 0 });
    expect(await counts("t/sound")).toMatchObject({ active: 1 });
  });

  test("a copy that an action makes too large is dead-lettered as it was sent", async () => {
    const { send, deadLetters } = await useTopic({
      name: "s",
      rules: [{ name: "r", action: "SET more = text + text + text" }],
    });
    await send("t", having("x", { text: "x".repeat(30_000) }));
    const [dead] = await deadLetters("t/s");
    expect(dead.deadLetterReason).toMatch(/^(HeaderSizeExceeded|RuleActionException)$/);
    expect(dead.applicationProperties.more).toBeUndefined();
  });
});

describe("the rule manager", () => {
  test("adds, lists and removes rules, which apply at once", async () => {
    const { client, send, peek } = await useTopic({ name: "s" });
    const manager = client.createRuleManager("t", "s");
    await manager.deleteRule("$Default");
    await send("t", "no rules");
    await manager.createRule("sql", { sqlExpression: "n = 1" }, { sqlExpression: "SET seen = TRUE" });
    await manager.createRule("correlation", { subject: "s", applicationProperties: { k: "v" } });
    const rules = [];
    for await (const page of manager.listRules().byPage({ maxPageSize: 1 })) rules.push(...page);
    expect(rules).toMatchObject([
      { name: "correlation", filter: { subject: "s", applicationProperties: { k: "v" } } },
      { name: "sql", filter: { sqlExpression: "n = 1" }, action: { sqlExpression: "SET seen = TRUE" } },
    ]);
    await send("t", having(1, { n: 1 }), having(2, { k: "v" }, { subject: "s" }), having(3, { n: 3 }));
    expect(await peek("t/s")).toMatchObject([
      { body: 1, applicationProperties: { seen: true } },
      { body: 2 },
    ]);
  });

  test("refuses a broken, repeated or missing rule, and changes nothing", async () => {
    const { client, admin } = await useTopic({ name: "s" });
    const manager = client.createRuleManager("t", "s");
    await refused(manager.createRule("r", { sqlExpression: "n ==" }), "GeneralError", "error parsing");
    await refused(manager.createRule("$default", { sqlExpression: "1=0" }), "MessagingEntityAlreadyExists");
    await refused(manager.deleteRule("r"), "MessagingEntityNotFound");
    const { value: rules } = await admin.listRules("t", "s").byPage().next();
    expect([...rules]).toMatchObject([{ name: "$Default", filter: { sqlExpression: "1=1" } }]);
  });
});

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ResourceError } from "../../src/errors/resources.ts";
import { MAX_DURATION } from "../../src/resources/duration.ts";
import { describeEntity } from "../../src/resources/entity.ts";
import { checkEntityChange } from "../../src/resources/entity-change.ts";
import { entityPath } from "../../src/resources/paths.ts";
import { propertyNames } from "../../src/resources/properties.ts";
import { refusalOf } from "./refusal.ts";

const KEY = Buffer.alloc(32, 1).toString("base64");

const queue = (settings = {}, tier = "Premium", options = {}) =>
  describeEntity("queue", { name: "q", ...settings }, tier, options);
const topic = (settings = {}, tier = "Premium") => describeEntity("topic", { name: "t", ...settings }, tier);
const subscription = (settings = {}, tier = "Premium") =>
  describeEntity("subscription", { name: "s", topicName: "t", ...settings }, tier);

describe("defaults", () => {
  const common = {
    status: "Active",
    defaultMessageTimeToLive: MAX_DURATION,
    autoDeleteOnIdle: MAX_DURATION,
    enableBatchedOperations: true,
  };
  const send = {
    maxSizeInMegabytes: 1024,
    maxMessageSizeInKilobytes: 1024,
    requiresDuplicateDetection: false,
    duplicateDetectionHistoryTimeWindow: "PT10M",
    enablePartitioning: false,
    enableExpress: false,
    supportOrdering: true,
    authorizationRules: [],
  };
  const receive = {
    lockDuration: "PT1M",
    maxDeliveryCount: 10,
    requiresSession: false,
    deadLetteringOnMessageExpiration: false,
  };

  test("are Azure's", () => {
    expect(queue()).toStrictEqual({ kind: "queue", name: "q", ...common, ...send, ...receive });
    expect(topic()).toStrictEqual({ kind: "topic", name: "t", ...common, ...send });
    expect(subscription()).toStrictEqual({
      kind: "subscription",
      topicName: "t",
      name: "s",
      ...common,
      ...receive,
      deadLetteringOnFilterEvaluationExceptions: true,
    });
  });

  test("follow the tier", () => {
    expect(queue({}, "Standard").maxMessageSizeInKilobytes).toBe(256);
    expect(queue({}, "Basic")).toMatchObject({
      maxMessageSizeInKilobytes: 256,
      defaultMessageTimeToLive: "P14D",
    });
  });

  test("stand in for null, undefined and empty text", () => {
    expect(queue({ lockDuration: null, status: undefined, forwardTo: "", userMetadata: "" })).toStrictEqual(
      queue(),
    );
  });
});

describe("values", () => {
  test.each([
    { maxDeliveryCount: 2147483647, defaultMessageTimeToLive: "P14D" },
    { maxDeliveryCount: 1, defaultMessageTimeToLive: "PT1S", lockDuration: "PT5S", autoDeleteOnIdle: "PT5M" },
    { lockDuration: "PT300S", duplicateDetectionHistoryTimeWindow: "P7D" },
    { duplicateDetectionHistoryTimeWindow: "PT5S" },
    { maxMessageSizeInKilobytes: 102400, maxSizeInMegabytes: 81920 },
    { userMetadata: "<é>".repeat(341), status: "ReceiveDisabled" },
    { autoDeleteOnIdle: "P10675199DT2H48M5.477539S" },
    { requiresSession: true, forwardDeadLetteredMessagesTo: "dead" },
  ])("read back unchanged: %#", (settings) => {
    expect(queue(settings)).toMatchObject(settings);
  });

  test("may be text, under keys in any case", () => {
    expect(queue({ MaxDeliveryCount: " 3 ", REQUIRESSESSION: "True", status: "disabled" })).toMatchObject({
      maxDeliveryCount: 3,
      requiresSession: true,
      status: "Disabled",
    });
  });

  test.each([
    [
      "lockDuration",
      "PT5M1S",
      "SubCode=40000. The supplied lock time exceeds the allowed maximum of '5' minutes.",
    ],
    ["lockDuration", "PT4S", "from PT5S to PT5M"],
    ["lockDuration", "5 minutes", "Did you mean 'PT5M'?"],
    ["lockDuration", "30s", "Did you mean 'PT30S'?"],
    ["lockDuration", "pt1m", "Did you mean 'PT1M'?"],
    ["lockDuration", 60, "an ISO 8601 duration"],
    ["defaultMessageTimeToLive", "1.02:00:30", "Did you mean 'P1DT2H30S'?"],
    ["defaultMessageTimeToLive", "14 days", "Did you mean 'P14D'?"],
    ["defaultMessageTimeToLive", "PT0S", "PT1S or more"],
    ["autoDeleteOnIdle", "PT4M", "PT5M or more"],
    ["duplicateDetectionHistoryTimeWindow", "P8D", "at most P7D"],
    ["duplicateDetectionHistoryTimeWindow", "PT0S", "above zero"],
    ["maxDeliveryCount", 0, "from 1 to 2147483647"],
    ["maxDeliveryCount", 2147483648, "from 1 to 2147483647"],
    ["maxDeliveryCount", 1.5, "a whole number"],
    ["maxDeliveryCount", "", "a whole number"],
    ["maxDeliveryCount", true, "a whole number"],
    ["requiresSession", "yes", "true or false"],
    ["maxMessageSizeInKilobytes", 102401, "from 1024 to 102400"],
    ["maxSizeInMegabytes", 1000, "must be one of the following values: 1024;2048;3072;4096;5120;10240"],
    ["enableExpress", true, "not supported in the 'Premium' tier"],
    ["userMetadata", "x".repeat(1025), "at most 1024 characters"],
    ["status", "Deleting", "Active, Disabled, SendDisabled or ReceiveDisabled"],
    ["kind", "topic", "must be queue"],
    ["lockDurration", "PT1M", "'lockDurration' is not a property of a queue. Did you mean 'lockDuration'?"],
    ["TimeToLive", "PT1M", "Did you mean 'DefaultMessageTimeToLive'?"],
    ["Name", "again", "given twice"],
  ])("%s is refused by name: %#", (property, value, text) => {
    const refusal = refusalOf(() => queue({ [property]: value }));
    expect(refusal.message).toContain(text);
    expect(refusal).toMatchObject({ status: 400, path: [property] });
  });

  test("each kind has its own statuses and properties", () => {
    expect(refusalOf(() => topic({ status: "ReceiveDisabled" })).path).toEqual(["status"]);
    expect(refusalOf(() => subscription({ status: "SendDisabled" })).path).toEqual(["status"]);
    expect(refusalOf(() => topic({ lockDuration: "PT1M" })).message).toContain("not a property of a topic");
  });

  test("some exclude each other", () => {
    const express = refusalOf(() =>
      queue({ enableExpress: true, requiresDuplicateDetection: true }, "Standard"),
    );
    expect(express.message).toContain("Both DelayedPersistence property and RequiresDuplicateDetection");
    expect(refusalOf(() => subscription({ requiresSession: true, forwardTo: "q" })).path).toEqual([
      "forwardTo",
    ]);
    expect(refusalOf(() => queue({ requiresSession: true, forwardTo: "q" })).path).toEqual(["forwardTo"]);
  });

  test("a forwarding target loses its URL, and its source keeps its idle time", () => {
    expect(queue({ forwardTo: "sb://localhost:5672/a/b/", autoDeleteOnIdle: "PT5M" })).toMatchObject({
      forwardTo: "a/b",
      autoDeleteOnIdle: "PT5M",
    });
  });

  test.each(["Basic", "Standard", "Premium"])("a partitioned queue on %s reports its total size", (tier) => {
    const partitioned = queue({ enablePartitioning: true, maxSizeInMegabytes: 2048 }, tier);
    expect(partitioned).toMatchObject({ maxSizeInMegabytes: 32768, supportOrdering: false });
    expect(describeEntity("queue", partitioned, tier)).toStrictEqual(partitioned);
  });

  test("Standard has express entities, and smaller sizes", () => {
    expect(queue({ enableExpress: true }, "Standard").enableExpress).toBe(true);
    expect(refusalOf(() => queue({ maxMessageSizeInKilobytes: 1024 }, "Standard")).message).toContain(
      "must be 256",
    );
    expect(refusalOf(() => queue({ maxSizeInMegabytes: 16384 }, "Standard")).message).toContain(
      "SubCode=40000. The specified value 16384 is invalid. The property 'MaxSizeInMegabytes', must be one of the following values: 1024;2048;3072;4096;5120.",
    );
  });

  test("a refusal shows a value as one short line of plain text", () => {
    const { message } = refusalOf(() => queue({ status: `\u001b[31m\n\u2028${"x".repeat(10_000)}` }));
    expect(message).toContain("'\\u001b[31m\\u000a\\u2028xxx");
    expect(message.length).toBeLessThan(300);
  });
});

describe("the Basic tier", () => {
  test.each([
    ["RequiresSession", true],
    ["RequiresDuplicateDetection", true],
    ["EnableExpress", true],
    ["ForwardTo", "other"],
    ["ForwardDeadLetteredMessagesTo", "other"],
    ["AutoDeleteOnIdle", "PT1H"],
    ["DefaultMessageTimeToLive", "P15D"],
    ["DuplicateDetectionHistoryTimeWindow", "PT1M"],
  ])("lacks %s", (property, value) => {
    expect(
      refusalOf(() => queue({ [property]: value }, "Basic", { namespaceName: "shop" })).message,
    ).toContain(
      `SubCode=40000. The property '${property}' cannot be set when creating a Queue because the namespace 'shop' is using the 'Basic' Tier. This operation is only supported in 'Standard' or 'Premium' tier.`,
    );
  });

  test("lacks topics", () => {
    expect(refusalOf(() => topic({}, "Basic")).message).toContain("'Basic' Tier");
  });
});

describe("names", () => {
  test.each(["a", "Orders.v2_eu-west/in", "subscriptions/a", "x".repeat(260)])(
    "a queue may be named %#",
    (name) => {
      expect(queue({ name }).name).toBe(name);
    },
  );

  test.each([
    "",
    "x".repeat(261),
    "a b",
    "é",
    "$a",
    "-a",
    "a/",
    "a//b",
    "a/../b",
    "a\n",
    "t/Subscriptions/s",
    7,
  ])("a queue may not be named %#", (name) => {
    expect(refusalOf(() => queue({ name })).path).toEqual(["name"]);
  });

  test("a subscription's is shorter and has no slash", () => {
    expect(subscription({ name: "x".repeat(50) }).name).toHaveLength(50);
    expect(refusalOf(() => subscription({ name: "x".repeat(51) })).message).toContain("1 to 50");
    expect(refusalOf(() => subscription({ name: "a/b" })).message).toContain("not allowed by Service Bus");
  });
});

describe("authorization rules", () => {
  const rule = { name: "app", rights: ["Send"], primaryKey: KEY, secondaryKey: KEY };
  const withRules = (authorizationRules, options = {}) => queue({ authorizationRules }, "Premium", options);
  const numbered = (length) => Array.from({ length }, (_, index) => ({ ...rule, name: `r${index}` }));

  test("keep their keys, and get those they lack", () => {
    const { authorizationRules } = withRules([{ ...rule, secondaryKey: undefined }], {
      newKey: () => "made",
    });
    expect(authorizationRules).toEqual([{ ...rule, secondaryKey: "made" }]);
  });

  test("number twelve at most", () => {
    expect(withRules(numbered(12)).authorizationRules).toHaveLength(12);
    expect(refusalOf(() => withRules(numbered(13))).message).toContain("at most 12");
  });

  test.each([
    [{ rights: [] }, "rights", "one right or more"],
    [{ rights: ["Manage"] }, "rights", "Manage permission should also include Send and Listen"],
    [{ name: "APP" }, "name", "already used"],
    [{ primaryKey: undefined }, "primaryKey", "44 characters"],
  ])("refuse %j", (change, property, text) => {
    const refusal = refusalOf(() => withRules([rule, { ...rule, name: "other", ...change }]));
    expect(refusal.message).toContain(text);
    expect(refusal.path).toEqual(["authorizationRules", 1, property]);
  });

  test.each([[[{ ...rule, primaryKey: "secret" }]], [[`SharedAccessKey=secret`]], ["secret"]])(
    "never show a key: %#",
    (rules) => {
      expect(refusalOf(() => withRules(rules)).message).not.toContain("secret");
    },
  );
});

describe("a change", () => {
  const existing = [queue(), topic(), subscription()];
  const find = (path) => existing.find((entity) => entityPath(entity).toLowerCase() === path.toLowerCase());
  const change = (next) => checkEntityChange(next, { previous: find(entityPath(next)), find });

  test("may alter what is mutable, and forward to a queue or a topic", () => {
    const next = subscription({ lockDuration: "PT5M", forwardTo: "Q", forwardDeadLetteredMessagesTo: "t" });
    expect(() => change(next)).not.toThrow();
  });

  test.each([
    [
      queue({ requiresSession: true }),
      400,
      "The value for the RequiresSession property of an existing Queue cannot be changed.",
    ],
    [subscription({ requiresSession: true }), 400, "of an existing Subscription cannot be changed."],
    [
      topic({ requiresDuplicateDetection: true }),
      400,
      "RequiresDuplicateDetection property of an existing Topic",
    ],
    [queue({ enablePartitioning: true }), 400, "SubCode=40000. Partitioning cannot be changed for Queue."],
    [
      queue({ forwardTo: "gone" }),
      400,
      "SubCode=40400. The auto forwarding destination entity does not exist.",
    ],
    [queue({ forwardDeadLetteredMessagesTo: "t/subscriptions/s" }), 400, "Name a queue or a topic."],
    [subscription({ topicName: "gone" }), 404, "The messaging entity 'gone' could not be found."],
    [subscription({ topicName: "q" }), 404, "The messaging entity 'q' could not be found."],
    [topic({ name: "Q" }), 409, "SubCode=40900. Conflict."],
  ])("is refused as in Azure: %#", (next, status, text) => {
    const refusal = refusalOf(() => change(next));
    expect(refusal.message).toContain(text);
    expect(refusal.status).toBe(status);
  });
});

test("any input is refused, or gives a description that survives JSON and a second reading", () => {
  const value = fc.oneof(
    fc.constantFrom(
      true,
      false,
      "true",
      5,
      2048,
      16384,
      "PT5M",
      "P14D",
      MAX_DURATION,
      "Disabled",
      "sb://x/a",
      [],
    ),
    fc.anything({ withBigInt: true, withNullPrototype: true, maxDepth: 1 }),
  );
  const cases = fc.constantFrom("queue", "topic", "subscription").chain((kind) =>
    fc.record({
      kind: fc.constant(kind),
      tier: fc.constantFrom("Basic", "Standard", "Premium"),
      settings: fc.dictionary(fc.constantFrom(...propertyNames(kind)), value, { maxKeys: 3 }),
    }),
  );
  let acceptedCount = 0;
  const property = fc.property(cases, ({ kind, tier, settings }) => {
    let description: unknown;
    try {
      description = { queue, topic, subscription }[kind](settings, tier);
    } catch (error) {
      expect(error).toBeInstanceOf(ResourceError);
      return;
    }
    acceptedCount++;
    expect(describeEntity(kind, JSON.parse(JSON.stringify(description)), tier)).toStrictEqual(description);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
  expect(acceptedCount).toBeGreaterThan(200);
});

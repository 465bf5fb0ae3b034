import { expect, test } from "vitest";
import { useClient } from "../support/busway.ts";
import {
  changed,
  child,
  module,
  NAMESPACES,
  namespace,
  queue,
  setting,
  sqlRule,
  template,
  useDeployments,
} from "./support.ts";

const keysOf = (name) =>
  `listKeys(resourceId('${NAMESPACES}/authorizationRules', '${name}', 'RootManageSharedAccessKey'), '2024-01-01')`;
const sized = (name, capacity) => namespace(name, { sku: { name: "Premium", capacity } });
const fixed = (units) => ({ minimum: units, maximum: units, default: units });

const SHOP = [
  queue("shop/orders~eu", {
    LockDuration: "PT30S",
    maxDeliveryCount: "5",
    forwardDeadLetteredMessagesTo: "audit",
  }),
  namespace("shop", {
    tags: { team: "[[a]" },
    location: "westeurope",
    resources: [{ type: "Queues", name: "audit" }],
  }),
  child("queues/authorizationRules", "shop/audit/reader", { rights: ["Listen"] }),
  child("topics", "shop/events"),
  child("topics/subscriptions", "shop/events/large"),
  sqlRule("shop/events/large/over", "[order-total] > 100"),
];

test("a template makes a namespace that clients can use through its outputs", async () => {
  const { deploy, show, adminOf } = await useDeployments();
  const outputs = {
    connection: { type: "string", value: `[${keysOf("shop")}.primaryConnectionString]` },
    lock: {
      type: "string",
      value: `[reference(resourceId('${NAMESPACES}/queues', 'shop', 'orders~eu')).lockDuration]`,
    },
  };
  const result = await deploy(template(SHOP, { outputs }));
  expect(await show("shop")).toMatchObject({
    tier: "Premium",
    units: 1,
    connectionString: result.outputs.connection.value,
  });
  expect(result.outputs).toMatchObject({
    connection: { isSecret: true },
    lock: { value: "PT30S", isSecret: false },
  });
  expect(await (await adminOf("shop")).getQueue("orders/eu")).toMatchObject({
    lockDuration: "PT30S",
    maxDeliveryCount: 5,
  });

  const client = useClient(result.outputs.connection.value);
  const messages = [50, 150].map((total) => ({
    body: total,
    applicationProperties: { "order-total": total },
  }));
  await client.createSender("events").sendMessages(messages);
  const received = await client.createReceiver("events", "large").peekMessages(5);
  expect(received.map(({ body }) => body)).toEqual([150]);
});

test("a second deployment changes nothing: no key, no revision and no message", async () => {
  const { deploy, call, show } = await useDeployments();
  await deploy(template(SHOP));
  await useClient((await show("shop")).connectionString)
    .createSender("audit")
    .sendMessages({ body: 1 });
  const state = () =>
    Promise.all(["", "/queues", "/keys?entity=audit"].map((path) => call("GET", `/namespaces/shop${path}`)));
  const before = await state();
  expect(changed(await deploy(template(SHOP)))).toEqual([]);
  expect(await state()).toEqual(before);
});

test("what-if gives the changes that a deployment then makes, and makes none", async () => {
  const { deploy, whatIf, adminOf } = await useDeployments();
  await deploy(template(SHOP.slice(0, -1)));
  const next = template([
    ...SHOP.with(0, queue("shop/orders~eu", { lockDuration: "PT2M" })),
    queue("shop/new"),
  ]);

  const preview = await whatIf(next);
  expect(changed(preview)).toEqual([
    "Modify shop/orders~eu",
    "Delete shop/events/large/$Default",
    "Create shop/events/large/over",
    "Create shop/new",
  ]);
  expect(preview.changes.find(({ changeType }) => changeType === "Modify").delta).toEqual([
    { path: "properties.lockDuration", propertyChangeType: "Modify", before: "PT30S", after: "PT2M" },
    { path: "properties.maxDeliveryCount", propertyChangeType: "Modify", before: 5, after: 10 },
    { path: "properties.forwardDeadLetteredMessagesTo", propertyChangeType: "Delete", before: "audit" },
  ]);
  expect(await (await adminOf("shop")).queueExists("new")).toBe(false);
  expect((await deploy(next)).changes).toEqual(preview.changes);
});

test("a $Default that the template declares stays beside its other rules", async () => {
  const { deploy, call } = await useDeployments();
  const both = template([...SHOP.toSpliced(-1, 0, sqlRule("shop/events/large/$Default", "1=1"))]);
  await deploy(both);
  expect(changed(await deploy(both))).toEqual([]);
  const rules = await call("GET", "/namespaces/shop/topics/events/subscriptions/large/rules");
  expect(rules.map(({ name }) => name)).toEqual(["$Default", "over"]);
});

test("a missing capacity means one unit at creation, and later keeps the units", async () => {
  const { deploy, call, show } = await useDeployments();
  await deploy(template([namespace("shop")]));
  await call("PATCH", "/namespaces/shop", { units: 4 });
  expect(changed(await deploy(template([namespace("shop")])))).toEqual([]);
  await deploy(template([namespace("shop", { sku: { name: "Premium", capacity: 2 } })]));
  expect((await show("shop")).units).toBe(2);
});

test("the units that autoscale chose stay until the template turns it off", async () => {
  const { deploy, show } = await useDeployments();
  const small = sized("shop", 1);
  const scaled = template([setting("scale", "shop", fixed(8)), small]);
  await deploy(scaled);
  await expect.poll(async () => (await show("shop")).units).toBe(8);
  expect(changed(await deploy(scaled))).toEqual([]);
  expect((await show("shop")).units).toBe(8);

  await deploy(template([small, setting("scale", "shop", fixed(8), { enabled: false })]));
  expect((await show("shop")).units).toBe(1);
});

test("a module can read the state of a namespace that the same deployment makes", async () => {
  const { deploy, adminOf } = await useDeployments();
  const size = "[if(equals(reference('bus', '2024-01-01', 'full').sku.name, 'Premium'), 2048, null())]";
  const resources = {
    bus: { type: NAMESPACES, name: "shop", existing: true },
    q: queue("shop/big", { maxMessageSizeInKilobytes: size }),
  };
  const inner = template(resources, { languageVersion: "2.0" });
  await deploy(template([module("queues", inner, {}, { dependsOn: ["shop"] }), namespace("shop")]));
  expect((await (await adminOf("shop")).getQueue("big")).maxMessageSizeInKilobytes).toBe(2048);
});

test("what Busway passes over or does not enforce is reported", async () => {
  const { deploy } = await useDeployments();
  const foreign = setting("vms", "x", fixed(3), {
    targetResourceUri: "[resourceId('Microsoft.Compute/virtualMachineScaleSets', 'vms')]",
  });
  const resources = [
    namespace("shop", { properties: { disableLocalAuth: true, publicNetworkAccess: "Disabled" } }),
    queue("shop/a", { colour: "red" }),
    { type: "Microsoft.Storage/storageAccounts", name: "files" },
    { type: "Microsoft.Authorization/locks", name: "keep", scope: `${NAMESPACES}/shop` },
    foreign,
  ];
  const result = await deploy(
    template(resources, { outputs: { url: { type: "string", value: "[reference('files').url]" } } }),
  );
  expect(result.skipped.map(({ name }) => name)).toEqual(["files", "keep", "vms"]);
  expect(result.unenforced.map(({ message }) => message)).toEqual([
    expect.stringContaining("publicNetworkAccess"),
    expect.stringContaining("disableLocalAuth"),
    expect.stringContaining("A lock"),
  ]);
  expect(result.warnings.map(({ message }) => message)).toEqual([
    expect.stringContaining("'colour' is not a property"),
    expect.stringContaining("The output 'url' is left out"),
  ]);
});

test.each([
  [
    queue("shop/b", { lockDuration: "5 minutes" }),
    /^main\.json:\d+:9: resources\[3\]\.properties\.lockDuration: In 'shop\/b': .*PT5M/,
  ],
  [queue("shop/b", { lockDurration: "PT1M" }), /Did you mean 'lockDuration'/],
  [queue("shop/b", { forwardTo: "nowhere" }), /resources\[3\]\.properties\.forwardTo: /],
  [queue("busway/old", { requiresSession: true }), /resources\[3\]\.properties\.requiresSession: /],
  [queue("other/b"), /The namespace 'other' does not exist/],
  [queue("b"), /needs a name of 2 parts/],
  [
    queue("shop/b", { userMetadata: "[reference(resourceId('A.B/c', 'd')).e]" }),
    /userMetadata: .*only Azure has/,
  ],
  [child("queue", "shop/b"), /Did you mean 'Microsoft\.ServiceBus\/namespaces\/queues'/],
  [
    child("subscriptions", "shop/b"),
    /Did you mean 'Microsoft\.ServiceBus\/namespaces\/topics\/subscriptions'/,
  ],
  [child("topics", "shop/a"), /resources\[3\]/],
  [child("topics/subscriptions", "shop/none/s"), /The topic 'none' does not exist/],
  [child("authorizationRules", "shop/k", { rights: ["Manage"] }), /resources\[3\]\.properties\.rights: /],
  [child("networkRuleSets", "shop/default", { ipRules: [{ ipMask: "10.0.0/8" }] }), /ipRules\[0\]\.ipMask: /],
  [namespace("big", { sku: { name: "Premium", capacity: 3 } }), /sku\.capacity: .*1, 2, 4, 8 or 16/],
  [setting("s", "shop", { minimum: 4, maximum: 2, default: 2 }), /properties\.profiles\[0\]\.capacity/],
])("a fault in the last resource changes nothing: %j", async (last, message) => {
  const { deploy, call } = await useDeployments({ queues: [{ name: "old" }] });
  const refusal = deploy(template([namespace("shop"), queue("shop/a"), queue("busway/new"), last]));
  await expect(refusal).rejects.toThrow(message);
  expect(await call("GET", "/namespaces")).toMatchObject([{ name: "busway" }]);
  expect(await call("GET", "/namespaces/busway/queues")).toMatchObject([{ name: "old" }]);
});

test("a bad filter is refused at its line", async () => {
  const { deploy } = await useDeployments();
  const content = JSON.stringify(
    template(SHOP.with(-1, sqlRule("shop/events/large/over", "total >"))),
    null,
    2,
  );
  const line = content.split("\n").findIndex((text) => text.includes('"sqlFilter"')) + 1;
  await expect(deploy(content)).rejects.toThrow(`main.json:${line}:9: resources[5].properties.sqlFilter: `);
});

const limited = (name) => namespace(name, { tags: { "busway.entityQuota": "1" } });

test.each([
  ["the host's units", [sized("first", 2), sized("second", 4)], /units/],
  ["a new namespace's entities", [limited("first"), queue("first/a"), queue("first/b")], /queues and topics/],
  ["an old namespace's entities", [namespace("first"), limited("busway")], /queues and topics/],
  ["what a lower tier has", [namespace("first"), namespace("busway", { sku: { name: "Basic" } })], /Basic/],
])("a template that exceeds %s is refused, also in a what-if", async (_what, resources, message) => {
  const { deploy, whatIf, call } = await useDeployments({ unitPool: 20, topics: [{ name: "old" }] });
  for (const send of [whatIf, deploy]) {
    await expect(send(template([queue("busway/new"), ...resources]))).rejects.toThrow(message);
  }
  expect(await call("GET", "/namespaces")).toMatchObject([{ name: "busway", tier: "Premium" }]);
  expect(await call("GET", "/namespaces/busway/queues")).toEqual([]);
});

test("units that one namespace gives up can go to another", async () => {
  const { deploy, show } = await useDeployments({ unitPool: 16 });
  await deploy(template([sized("shop", 8), sized("busway", 8)]));
  expect((await show("shop")).units).toBe(8);
});

test("a namespace stays in its resource group", async () => {
  const { deploy } = await useDeployments();
  await deploy(template([namespace("shop")]), { resourceGroup: "retail" });
  await expect(deploy(template([queue("shop/a")]))).rejects.toThrow(/is in the resource group 'retail'/);
  expect(changed(await deploy(template([queue("shop/a")]), { resourceGroup: "RETAIL" }))).toEqual([
    "Create shop/a",
  ]);
});

test("an export deploys back to the same state, here or on another server", async () => {
  const [first, second] = [await useDeployments(), await useDeployments()];
  const correlationFilter = {
    label: "[[x]",
    properties: { text: "1", number: 1, big: { type: "long", value: "1" } },
  };
  const resources = [
    ...SHOP,
    child("topics/subscriptions/rules", "shop/events/large/typed", {
      correlationFilter,
      action: { sqlExpression: "SET a = 'it''s'" },
    }),
    child("topics/subscriptions", "shop/events/all", { requiresSession: true }),
    child("networkRuleSets", "shop/default", { defaultAction: "Deny", ipRules: [{ ipMask: "127.0.0.0/8" }] }),
    child("ipFilterRules", "shop/z", { ipMask: "10.0.0.1", action: "Accept" }),
    child("ipFilterRules", "shop/a", { ipMask: "10.0.0.0/8", action: "Reject" }),
    setting("scale", "shop", fixed(1)),
    queue("shop/ping", { forwardDeadLetteredMessagesTo: "pong" }),
    queue("shop/pong", { forwardDeadLetteredMessagesTo: "ping" }),
    namespace("small", { sku: { name: "Standard" } }),
    queue("small/split", { enablePartitioning: true, userMetadata: "[[not] [code]" }),
  ];
  await first.deploy(template(resources));
  const exported = await first.call("GET", "/template");
  expect(exported.warnings).toEqual([]);
  expect(changed(await first.deploy(exported.template))).toEqual([]);

  await second.deploy(exported.template);
  expect(await second.call("GET", "/template")).toEqual(exported);
  expect(changed(await second.whatIf(template(resources)))).toEqual([]);
});

test("one namespace's export makes a copy under another name", async () => {
  const { deploy, call, adminOf } = await useDeployments();
  await deploy(template(SHOP));
  await (await adminOf("shop")).deleteRule("events", "large", "over");
  const exported = await call("GET", "/namespaces/shop/template");
  expect(exported.warnings).toEqual([expect.stringContaining("'events/Subscriptions/large' has no rule")]);

  await deploy(exported.template, { values: { namespaceName: "copy" } });
  const copy = await adminOf("copy");
  expect((await copy.getQueue("orders/eu")).lockDuration).toBe("PT30S");
  expect((await copy.getRule("events", "large", "$Default")).filter.sqlExpression).toBe("1=0");
});

test("a template for a whole subscription deploys its modules to their groups", async () => {
  const { deploy } = await useDeployments();
  const [groups, deployments] = ["resourceGroups", "deployments"].map(
    (type) => `Microsoft.Resources/${type}`,
  );
  const after = (type, name) => ({ dependsOn: [`[subscriptionResourceId('${type}', '${name}')]`] });
  const naming = template([], { outputs: { name: { type: "string", value: "shop" } } });
  const name = { value: `[reference(subscriptionResourceId('${deployments}', 'names')).outputs.name.value]` };
  const bus = template([namespace("[parameters('name')]", { location: "[resourceGroup().location]" })], {
    parameters: { name: { type: "string" } },
  });
  const { changes } = await deploy(
    template([
      module("bus", bus, { name }, { resourceGroup: "app", ...after(groups, "app") }),
      module("names", template([]), {}, { resourceGroup: "app" }),
      module("names", naming),
      { type: groups, name: "app", location: "westeurope" },
    ]),
  );
  expect(changes).toMatchObject([
    {
      resourceId: expect.stringMatching(/resourceGroups\/app\/.*\/shop$/),
      after: { location: "westeurope" },
    },
  ]);
});

test("a missing dependency is named by the end of its id", async () => {
  const { deploy } = await useDeployments();
  const dependsOn = [`[resourceId('${NAMESPACES}/queues', 'shop', 'absent')]`];
  await expect(deploy(template([namespace("shop", { dependsOn })]))).rejects.toThrow(
    "'namespaces/shop/queues/absent' is not defined",
  );
});

test.each(["toLower", "toUpper", "base64", "uriComponent"])(
  "a refusal hides %s() of a secret",
  async (change) => {
    const { deploy } = await useDeployments();
    const secretive = template([queue("busway/q", { lockDuration: `[${change}(parameters('key'))]` })], {
      parameters: { key: { type: "securestring" } },
    });
    await expect(deploy(secretive, { values: { key: "Open/Sesame" } })).rejects.toThrow(
      "value '***' is invalid",
    );
  },
);

test("a setting that will not do what it says gets a warning, and is not exported without Premium", async () => {
  const { deploy, whatIf, call } = await useDeployments();
  const messagesOf = ({ warnings }) => warnings.map(({ message }) => message);
  const notifications = [{ email: { customEmails: ["ops@example.test"] } }];
  const mailing = template([namespace("shop"), setting("scale", "shop", fixed(1), { notifications })]);
  expect(messagesOf(await whatIf(mailing))).toEqual([expect.stringContaining("no --smtp-url")]);

  await deploy(template([namespace("shop"), setting("scale", "shop", fixed(1))]));
  const lowered = await deploy(template([namespace("shop", { sku: { name: "Standard" } })]));
  expect(messagesOf(lowered)).toEqual([expect.stringContaining("stops scaling 'shop'")]);
  const exported = await call("GET", "/namespaces/shop/template");
  expect(exported.warnings).toEqual([expect.stringContaining("'scale' is left out")]);
  expect(changed(await deploy(exported.template))).toEqual([]);
});

test("a resource marked onlyIfNotExists is created, and then left as it is", async () => {
  const { deploy, adminOf } = await useDeployments();
  const once = (maxDeliveryCount) =>
    template([queue("busway/q", { maxDeliveryCount }, { "@options": { onlyIfNotExists: [] } })]);
  expect(changed(await deploy(once(3)))).toEqual(["Create busway/q"]);
  expect((await deploy(once(4))).changes).toMatchObject([{ changeType: "NoChange" }]);
  expect((await (await adminOf("busway")).getQueue("q")).maxDeliveryCount).toBe(3);
});

test("a rule with an action alone matches everything, and says so", async () => {
  const { deploy } = await useDeployments();
  const { changes, warnings } = await deploy(
    template([
      child("topics", "busway/t"),
      child("topics/subscriptions", "busway/t/s"),
      child("topics/subscriptions/rules", "busway/t/s/r", { action: { sqlExpression: "SET a = 1" } }),
    ]),
  );
  expect(changes.at(-1).after.properties.sqlFilter.sqlExpression).toBe("1=1");
  expect(warnings).toEqual([{ name: "busway/t/s/r", message: expect.stringContaining("every message") }]);
});

test.each([
  [{ sqlExpression: "a = 1" }, {}],
  [{ where: "a = 1" }, {}],
  [{ filterType: "SqlFilter" }, {}],
  [{}, { sqlFilter: { sqlExpression: "a = 1" } }],
])("a rule whose filter is misplaced is refused: %j %j", async (properties, outside) => {
  const { deploy } = await useDeployments();
  const rule = child("topics/subscriptions/rules", "busway/t/s/r", properties, outside);
  const parents = [child("topics", "busway/t"), child("topics/subscriptions", "busway/t/s")];
  await expect(deploy(template([...parents, rule]))).rejects.toThrow(/has no sqlFilter|is not a property/);
});

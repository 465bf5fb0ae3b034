import { closeSync, openSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../auth/support.ts";
import { hostApi, http, keyOf, peekBodies, send } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";
import { commandFor, runBusway } from "../support/command.ts";

async function useCommand(options = {}) {
  const started = await useBusway({ queues: [{ name: "orders" }], ...options });
  const { run, json, env } = commandFor(started.bus);
  // A line is split at its spaces, and any further arguments are passed whole.
  const words = (line, more) => [...line.split(" "), ...more];
  return {
    ...started,
    env,
    run,
    text: async (line, ...more) => (await run(words(line, more))).stdout,
    json: (line, ...more) => json(words(line, more)),
  };
}

test("namespace", async () => {
  const { json, text } = await useCommand();
  const sales = await json("namespace create sales --tier premium --units 2");
  expect(sales).toMatchObject({ name: "sales", tier: "Premium", units: 2 });
  const [updated, shown, table] = await Promise.all([
    json("namespace update sales --units 4"),
    text("namespace show sales"),
    text("namespace list"),
    json("queue create orders -n sales"),
  ]);
  expect(updated).toMatchObject({ units: 4, connectionString: sales.connectionString });
  expect(shown).toMatch(/^name +sales$/m);
  expect(shown).not.toContain(keyOf(sales.connectionString));
  expect(table).toMatch(
    /^NAME +DEFAULT +KIND +TIER +UNITS +URL\nbusway +yes +ServiceBus +Premium +16 +http.*\nsales +no /,
  );

  await send(sales.connectionString, "orders", "works");
  expect(await json("namespace delete sales")).toEqual({ deleted: "sales" });
});

test("queue", async () => {
  const { json, text, run } = await useCommand();
  const hostile = "\u001b[2J\u009b1m\nsecond line\u202e";
  await json("queue create in/jobs --requires-session --max-delivery-count 3 --user-metadata", hostile);
  const [updated, shown, table, refused] = await Promise.all([
    json("queue update in/jobs --lock-duration PT30S --enable-batched-operations false"),
    text("queue show in/jobs"),
    text("queue list"),
    run(["queue", "create", "other", "--lock-duration", "5m", "--json"]),
  ]);
  expect(updated).toMatchObject({
    lockDuration: "PT30S",
    enableBatchedOperations: false,
    requiresSession: true,
    maxDeliveryCount: 3,
    userMetadata: hostile,
  });
  expect(shown).toContain(String.raw`\u001b[2J\u009b1m\nsecond line\u202e`);
  expect(table).toMatch(/^NAME +STATUS +ACTIVE.*\nin\/jobs +Active +0 .*\norders /);
  expect(refused).toMatchObject({ code: 1, stdout: "" });
  expect(JSON.parse(refused.stderr).error).toEqual({
    code: "argument",
    message: expect.stringContaining("Did you mean 'PT5M'?"),
  });
  expect(await json("queue delete in/jobs")).toEqual({ deleted: "in/jobs" });
});

test("a list has every page", async () => {
  const queues = Array.from({ length: 1001 }, (_, index) => ({ name: `q${1000 + index}` }));
  const { json } = await useCommand({ queues });
  expect((await json("queue list")).map(({ name }) => ({ name }))).toEqual(queues);
});

test("topic, subscription and rule", async () => {
  const { json, text } = await useCommand();
  await json("topic create events");
  await json("subscription create events urgent --sql", "priority > 5");
  await json("rule create events urgent eu --subject sale --property region=eu --action", "SET seen = TRUE");
  expect(await json("rule update events urgent eu --properties", '{"priority": 1}')).toMatchObject({
    filter: { label: "sale", properties: { region: { value: "eu" }, priority: { type: "int", value: "1" } } },
    action: { expression: "SET seen = TRUE" },
  });

  const [rules] = await Promise.all([
    text("rule list events urgent"),
    json("send events matching --subject sale --property region=eu --properties", '{"priority": 1}'),
    json("send events other --properties", '{"priority": 1}'),
  ]);
  expect(rules).toMatch(/\$Default +priority > 5 +-\neu +sys.label=sale, region=eu, priority=1 +SET seen/);
  const [peeked, deleted] = await Promise.all([
    json("peek events -s urgent"),
    json("rule delete events urgent eu"),
  ]);
  expect(peeked).toMatchObject([{ body: "matching", applicationProperties: { seen: true } }]);
  expect(deleted).toEqual({ deleted: "eu" });
});

test("send, peek and receive carry bodies and properties unchanged", async () => {
  const { json, text, run, client, connectionString } = await useCommand();
  const bytes = Buffer.from([0, 255, 27, 10]);
  await run(["send", "orders", "--message-id", "one", "--time-to-live", "PT1M"], { input: bytes });
  const [seen] = await client.createReceiver("orders").peekMessages(1);
  expect(seen).toMatchObject({ body: bytes, messageId: "one", timeToLive: 60_000 });
  await client
    .createSender("orders")
    .sendMessages([{ body: Buffer.from("\u001b]0;title\u0007") }, { body: 3 }]);

  const table = await text("peek orders --from 2");
  expect(table).toMatch(/^SEQUENCE .*\n2 .*\\u001b\]0;title\\u0007\n3 .* 3\n$/);
  expect(await json("receive orders --count 2")).toMatchObject([
    { sequenceNumber: "1", deliveryCount: 0, body: bytes.toString("base64"), bodyEncoding: "base64" },
    { sequenceNumber: "2", body: "\u001b]0;title\u0007", bodyEncoding: "utf8" },
  ]);
  expect(await peekBodies(connectionString, "orders")).toEqual([3]);
});

test("receive takes a session's messages", async () => {
  const { json, client } = await useCommand({ queues: [{ name: "jobs", requiresSession: true }] });
  const messages = ["a", "b", "a"].map((sessionId, body) => ({ sessionId, body }));
  await client.createSender("jobs").sendMessages(messages);
  expect(await json("receive jobs --session-id a --count 5")).toMatchObject([{ body: "0" }, { body: "2" }]);
  expect(await json("peek jobs")).toMatchObject([{ body: "1" }]);
});

test("receive leaves a message that it could not print, and counts no delivery", async () => {
  const { run, client, connectionString } = await useCommand();
  await send(connectionString, "orders", "precious");
  const file = join(temporaryFolder(), "output");
  writeFileSync(file, "");
  const stdout = openSync(file, "r");
  const failed = await run(["receive", "orders"], { stdout });
  closeSync(stdout);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining("The output cannot be written") });
  const [message] = await client.createReceiver("orders").receiveMessages(1);
  expect(message).toMatchObject({ body: "precious", deliveryCount: 0 });
});

test("dead letters are resubmitted or purged", async () => {
  const { bus, json, text, client, connectionString } = await useCommand();
  await client.createSender("orders").sendMessages([{ body: "first" }, { body: "second" }]);
  const api = hostApi(bus);
  const { body } = await api("POST", "/namespaces/busway/messages/orders/receive", { count: 2 });
  const lockTokens = body.map(({ lockToken }) => lockToken);
  await api("POST", "/namespaces/busway/messages/orders/settle", { kind: "deadLetter", lockTokens });

  expect(await text("resubmit orders --count 1")).toBe("Resubmitted 1 message.\n");
  expect(await json("purge orders --dead-letter")).toEqual({ purged: 1 });
  expect(await peekBodies(connectionString, "orders")).toEqual(["first"]);
});

test("key and token", async () => {
  const { bus, json, text, run } = await useCommand();
  const [key, { token }, hidden] = await Promise.all([
    json("key create app --rights send,listen"),
    json("token --role sender --entity orders"),
    run(["token"]),
  ]);
  await send(key.secondaryConnectionString, "orders", "with a new key");
  expect(await text("key list")).toMatch(/\napp +Send, Listen +\(shown only in a terminal/);

  const headers = { authorization: `Bearer ${token}` };
  expect((await http(bus.port, "POST", "/orders/messages", { headers })).status).toBe(201);
  expect((await http(bus.port, "GET", "/orders", { headers })).status).toBe(401);
  expect(hidden).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("Add --json") });
});

test("a wrong address or token is named as the cause", async () => {
  const { bus, env } = await useCommand();
  const cases = [
    [{ BUSWAY_TOKEN: "wrong" }, "The admin token is missing or wrong"],
    [{ BUSWAY_TOKEN: "" }, "Set BUSWAY_TOKEN"],
    [{ BUSWAY_URL: `http://0.0.0.0:${bus.port}` }, "would send the admin token unencrypted"],
    [{ BUSWAY_URL: `https://localhost:${bus.port}` }, "set NODE_EXTRA_CA_CERTS"],
  ];
  const list = ([changes]) => runBusway(["queue", "list"], { env: { ...env, ...changes } });
  const results = await Promise.all(cases.map(list));
  expect(results).toMatchObject(
    cases.map(([, text]) => ({ code: 1, stderr: expect.stringContaining(text) })),
  );
});

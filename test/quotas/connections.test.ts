import { expect, test } from "vitest";
import { symbolMap } from "../../src/amqp/values.ts";
import { http } from "../host/support.ts";
import { failureOf, useQuotas } from "./support.ts";

const MINUTE = 60_000;
const OLDER_WORDING = "User quota was exceeded. Maximum number of connections per solution exceeded.";
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const refusalOfNext = async ({ root }) => (await (await root()).refusal(false, "q")).description;

test("200 clients connect and send", async () => {
  const { root, quota } = await useQuotas();
  for (let batch = 0; batch < 4; batch++) {
    await times(50, async () => {
      const client = await root();
      const { state } = await client.deliver(await client.sender("q"), { value: "x" });
      expect(state.kind).toBe("accepted");
    });
  }
  expect(await quota("connections")).toMatchObject({
    limit: 5000,
    use: 200,
    peak: 200,
    setBy: "Premium tier",
  });
});

test("the 11th of 10 gets its SDK's quota error, and its retry works once one has closed", async () => {
  const { root, must, newClient, quota, host, token, warnings } = await useQuotas();
  await must("PATCH", "", { connectionQuota: 10 });
  await times(7, () => root());
  expect(warnings).toEqual([]);
  await times(2, () => root());
  expect(warnings).toEqual([expect.stringContaining("uses 80% of its quota 'connections'")]);
  const tenth = newClient();
  await tenth.createSender("q").sendMessages({ body: "tenth" });

  const eleventh = newClient();
  const sender = eleventh.createSender("q");
  expect(await failureOf(sender.sendMessages({ body: "refused" }))).toMatchObject({
    code: "QuotaExceeded",
    message: expect.stringContaining(
      "ConnectionsQuotaExceeded for namespace busway. Quota 'connections': limit 10, in use 10. " +
        "Raise it with: busway namespace update busway --connection-quota 20",
    ),
  });
  expect((await failureOf(eleventh.createReceiver("q").receiveMessages(1))).code).toBe("QuotaExceeded");
  expect((await failureOf(eleventh.createReceiver("q").peekMessages(1))).code).toBe("QuotaExceeded");

  const headers = { authorization: token("http://localhost/") };
  expect((await http(host.sharedPorts[0], "POST", "/q/messages", { headers, body: "http" })).status).toBe(
    201,
  );

  await tenth.close();
  await expect.poll(async () => (await quota("connections")).use).toBe(9);
  await sender.sendMessages({ body: "retried" });
  expect((await must("GET", "/queues/q")).counts.active).toBe(3);
  expect((await must("GET", "/quotas")).refusals).toMatchObject([{ quota: "connections" }]);
});

test("lowering the quota drops no connection, and raising it lets the next in", async () => {
  const server = await useQuotas();
  const clients = await times(3, () => server.root());
  await server.set("connections", 1);
  for (const client of clients) await client.sender("q");
  const waiting = await server.root();
  expect((await waiting.refusal(false, "q")).description).toContain("limit 1, in use 3.");
  await server.set("connections", 4);
  await waiting.sender("q");
});

test("connections without a credential use none of the quota, and are not told of it", async () => {
  const { anonymous, root, set } = await useQuotas();
  await set("connections", 1);
  const [stranger] = await times(3, () => anonymous());
  await (await root()).sender("q");
  expect((await stranger.refusal(false, "q")).condition).toBe("amqp:unauthorized-access");
});

test("under the original preset the quota follows the pack, and a refusal names the next", async () => {
  const server = await useQuotas({ quotaPreset: "original" });
  const { root, must, quota } = server;
  await times(50, () => root());
  expect(await refusalOfNext(server)).toBe(
    `${OLDER_WORDING} ConnectionsQuotaExceeded for namespace busway. Quota 'connections': limit 50, in use 50. ` +
      "The pack of 5 allows 60 (Busway's own figure). Raise it with: busway namespace update busway --connection-pack 5",
  );
  expect(await must("PATCH", "", { connectionPack: 500 })).toMatchObject({ connectionQuota: 835 });
  await (await root()).sender("q");
  expect(await quota("connections")).toMatchObject({
    setBy: "preset original, pack of 500",
    isOwnChoice: false,
  });
  expect(await must("PATCH", "", { quotaPreset: "flat" })).toMatchObject({ connectionQuota: 2000 });
  expect(await must("PATCH", "", { connectionQuota: 7 })).toMatchObject({ connectionQuota: 7 });
  const reset = { connectionQuota: "default", connectionPack: "none", quotaPreset: "default" };
  expect(await must("PATCH", "", reset)).toMatchObject({
    connectionQuota: 50,
    connectionPack: null,
    tags: {},
  });
});

test("connections beyond the pack work, and the pack changes the refusal's wording", async () => {
  const server = await useQuotas();
  await server.must("PATCH", "", { connectionPack: 5, connectionQuota: 7 });
  await times(7, async () => (await server.root()).sender("q"));
  expect(await refusalOfNext(server)).toMatch(new RegExp(`^${OLDER_WORDING}.* --connection-quota 14$`));
});

test("the list shows who leaks, and closes one", async () => {
  const { root, newClient, realClock, command, must } = await useQuotas({
    queues: [{ name: "q" }, { name: "r" }],
  });
  const properties = symbolMap({ product: "Leaky\u001b[2J", version: "1.0" });
  const holding = (containerId, queue) => async () => {
    const client = await root({ containerId, properties });
    await client.receiver(queue);
    return client;
  };
  const first = await holding("leaker", "q")();
  await times(49, holding("leaker", "q"));
  await realClock.advance(3 * MINUTE);
  await times(2, holding("modest", "r"));
  await newClient({ userAgentOptions: { userAgentPrefix: "shop" } })
    .createSender("r")
    .sendMessages({ body: 1 });

  const { groups } = await must("GET", "/connections");
  expect(groups).toMatchObject([
    { count: 50, address: "127.0.0.1", library: "Leaky\u001b[2J 1.0", entities: ["q"] },
    { count: 2, entities: ["r"] },
    { count: 1, library: expect.stringMatching(/^shop azsdk-js-azureservicebus\//), entities: ["r"] },
  ]);
  const { stdout } = await command.run(["connections"]);
  expect(stdout).toMatch(/^Connections: 53 of 5,000, peak 53\.\n.*\n50 +127\.0\.0\.1 +3 min .* q +Leaky/);
  expect(stdout).not.toContain("\u001b");

  expect(await command.json(["connections", "close", "1"])).toEqual({ closed: 1 });
  expect((await first.next("close")).error.condition).toBe("amqp:connection:forced");
  expect((await must("GET", "/connections")).count).toBe(52);
});

test("a link past its quota is refused, and the others stay", async () => {
  const { root, set } = await useQuotas();
  await set("links", 4);
  const client = await root();
  const sender = await client.sender("q");
  for (let count = 1; count < 4; count++) await client.sender("q");
  expect(await client.refusal(false, "q")).toMatchObject({
    condition: "amqp:resource-limit-exceeded",
    description: expect.stringContaining("number of handles is 3. Quota 'links': limit 4, in use 4."),
  });
  expect((await client.deliver(sender, { value: "x" })).state.kind).toBe("accepted");
});

test("a topic's receivers count together, and a detach frees a place", async () => {
  const topics = [{ name: "t", subscriptions: [{ name: "a" }, { name: "b" }] }];
  const { root, set, refused } = await useQuotas({ topics });
  await set("receivers", 1);
  const client = await root();
  const { handle } = await client.receiver("t/Subscriptions/a");
  expect((await client.refusal(true, "t/Subscriptions/b")).condition).toBe("com.microsoft:server-busy");
  await client.receiver("q");
  expect(await refused("POST", "/messages/q/receive")).toContain("Quota 'receivers': limit 1, in use 1.");
  client.send("detach", { handle, closed: true });
  await client.receiver("t/Subscriptions/b");
});

test("an idle link is detached after 10 minutes, and its connection closed after 5 more", async () => {
  const { root, realClock, warnings } = await useQuotas();
  const [idle, sending, waiting, unused] = await times(4, () => root());
  await idle.sender("q");
  const sender = await sending.sender("q");
  await waiting.receiver("q/$deadletterqueue");
  const pass = async (minutes, clients) => {
    for (let minute = 0; minute < minutes; minute++) {
      await realClock.advance(MINUTE);
      await sending.deliver(sender, { value: "x" });
      for (const client of clients) await client.roundTrip();
    }
  };

  await pass(10, [idle, waiting]);
  expect((await unused.next("close")).error.description).toContain(
    "Quota 'idle-new-connection': limit 1 min",
  );
  expect(idle.frames.filter(({ kind }) => kind === "detach")).toEqual([]);
  await pass(4, [idle, waiting]);
  expect((await idle.next("detach")).error.condition).toBe("amqp:link:detach-forced");
  await pass(2, [waiting]);
  expect((await idle.next("close")).error.condition).toBe("amqp:connection:forced");
  expect([...sending.frames, ...waiting.frames].filter(({ kind }) => kind === "detach")).toEqual([]);
  expect(warnings).toEqual([]);
});

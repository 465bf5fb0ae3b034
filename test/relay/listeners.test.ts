import { expect, test } from "vitest";
import { useRelay } from "./support.ts";

test("a listener ends soon after its token, unless it renews; its connections go on", async () => {
  const { listen, join, token, realClock, namespace } = await useRelay();
  const key = token("listen", { lifeMs: 10_000 });
  const [lazy, renewing] = [await listen({ key }), await listen({ key })];
  const { sender, accepted } = await join(lazy, { key: token("send", { lifeMs: 10_000 }) });
  await realClock.advance(11_000);
  renewing.sendJson({ renewToken: { token: token("listen") } });
  await renewing.settled();
  await realClock.advance(10_000);

  expect(await lazy.closed).toMatchObject({ code: 1008, reason: expect.stringMatching(/^ExpiredToken/) });
  namespace.relay.review();
  sender.send("still here");
  expect(String(await accepted.next())).toBe("still here");
  await join(renewing);
});

test("a renewal with a bad token, or one without the right, closes with 1008", async () => {
  const { listen, token } = await useRelay();
  for (const bad of ["nonsense", 7, token("send"), token("", { path: "open" })]) {
    const listener = await listen();
    listener.sendJson({ renewToken: { token: bad } });
    expect((await listener.closed).code).toBe(1008);
  }
});

test("a malformed or oversized message ends that listener alone, and its senders get an error", async () => {
  const { listen, client, join, request, logged } = await useRelay();
  const bystander = await listen({ path: "open" });
  const response = (fields) => JSON.stringify({ response: { requestId: "a", statusCode: 200, ...fields } });
  const cases = [
    [['{"renewToken":{"token":"secret-text'], 1002],
    [["null"], 1002],
    [["{}"], 1002],
    [[`${"[".repeat(30_000)}${"]".repeat(30_000)}`], 1002],
    [[Buffer.from("a body alone")], 1002],
    [[response({ statusCode: 101 })], 1002],
    [[response({ responseHeaders: { a: {} } })], 1002],
    [[response({ body: true }), response({})], 1002],
    [["x".repeat(65_537)], 1009],
    [[response({ body: true }), Buffer.alloc(65_537)], 1009],
  ];
  for (const [messages, code] of cases) {
    const listener = await listen();
    const [sender, reply] = [client("connect"), request("/hc")];
    await Promise.all([listener.next(), listener.next()]);
    for (const message of messages) listener.send(message);
    expect((await listener.closed).code).toBe(code);
    expect([(await sender.answer).status, (await reply).status]).toEqual([404, 502]);
  }
  await join(bystander, { path: "open" });
  expect(logged.join()).toContain("A listener was disconnected.");
  expect(logged.join()).not.toContain("secret-text");
});

test("a listener that answers no pings is dropped, and one that does stays", async () => {
  const { listen, realClock, namespace } = await useRelay();
  const [dead, alive] = [await listen({ autoPong: false }), await listen()];
  for (let round = 0; round < 4; round++) {
    expect(namespace.relay.counts("hc").listeners).toBe(2);
    await alive.settled();
    await realClock.advance(30_000);
  }
  expect((await dead.closed).reason).toContain("stopped reading");
  expect(namespace.relay.counts("hc").listeners).toBe(1);
});

test("a listener that lags is passed over, and no flood of senders ends it", async () => {
  const { listen, client, join, request, namespace } = await useRelay();
  const slow = await listen();
  slow.pause();
  const flood = () => client("connect", { headers: { "x-big": "x".repeat(30_000) } }).answer;
  const refusals = [];
  for (let count = 20; count <= 1000 && refusals.length === 0; count += 20) {
    for (let more = 0; more < 20; more++) flood().then(({ status }) => refusals.push(status));
    const arrived = () => namespace.relay.counts("hc").senders + refusals.length;
    await expect.poll(arrived, { interval: 1, timeout: 10_000 }).toBe(count);
  }
  expect([refusals[0], (await request("/hc")).status]).toEqual([503, 503]);

  const quick = await listen();
  await join(quick);
  await join(quick);
  expect(namespace.relay.counts("hc").listeners).toBe(2);
});

test.each([
  ["send", 1],
  ["listen", 0],
])("rotating the key '%s' ends what it admitted, and nothing else", async (ruleName, ownListeners) => {
  const { listen, join, token, namespace } = await useRelay();
  const revoked = await join(await listen({ key: token("listen") }), { key: token("send") });
  await join(await listen({ path: "open" }), { path: "open" });
  await namespace.hybridConnections.revise("hc", ({ authorizationRules, ...rest }) => ({
    ...rest,
    authorizationRules: authorizationRules.map((rule) =>
      rule.name === ruleName ? { ...rule, primaryKey: Buffer.alloc(32, 1).toString("base64") } : rule,
    ),
  }));
  expect([(await revoked.sender.closed).code, (await revoked.accepted.closed).code]).toEqual([1008, 1008]);
  expect(namespace.relay.counts("hc")).toEqual({ listeners: ownListeners, senders: 0 });
  expect(namespace.relay.counts("open")).toEqual({ listeners: 1, senders: 1 });
});

test("deleting a hybrid connection or its namespace ends all that it has with 1001", async () => {
  const { listen, join, request, namespace, api } = await useRelay();
  const [listener, other] = [await listen(), await listen({ path: "open" })];
  const { sender, accepted } = await join(listener);
  const reply = request("/hc");
  await listener.next();
  await namespace.hybridConnections.delete("hc");
  for (const socket of [listener, sender, accepted]) expect((await socket.closed).code).toBe(1001);
  expect((await reply).status).toBe(404);
  expect(namespace.connections.size).toBe(1);
  await api("DELETE", "");
  expect((await other.closed).code).toBe(1001);
});

test("network rules refuse listeners and senders, and end those that are in", async () => {
  const { listen, client, join, request, namespace } = await useRelay();
  const listener = await listen();
  const { sender } = await join(listener);
  const network = { ipFilterRules: [{ name: "none", ipMask: "127.0.0.0/8", action: "Reject" }] };
  namespace.record = { ...namespace.record, description: { ...namespace.description, network } };
  expect([(await listener.closed).code, (await sender.closed).code]).toEqual([1008, 1008]);
  for (const answer of [client("listen").answer, client("connect").answer, request("/open")]) {
    expect(await answer).toMatchObject({
      status: 401,
      reason: expect.stringMatching(/^Ip has been prevented/),
    });
  }
});

import { expect, test } from "vitest";
import { hostApi } from "../host/support.ts";
import { useBusway } from "../support/busway.ts";

async function useInspection(options) {
  const started = await useBusway(options);
  const call = (method, path, body = undefined) =>
    hostApi(started.bus)(method, `/namespaces/busway${path}`, body);
  const get = async (path) => (await call("GET", path)).body;
  /** Follows `next` to the end. */
  async function all(address, query = "") {
    const messages = [];
    for (let from = ""; ; ) {
      const page = await get(`/inspect/${encodeURIComponent(address)}/messages?${query}${from}`);
      messages.push(...page.messages);
      if (page.next === null) return messages;
      from = `&from=${page.next}`;
    }
  }
  return { ...started, call, get, all };
}

const bodies = (messages) => messages.map(({ body }) => body);
const numbered = (from, count) =>
  Array.from({ length: count }, (_, at) => ({ body: Buffer.from(`m${from + at}`) }));

test.for([false, true])(
  "pages both ways over runs of every length, each message once (partitioned: %s)",
  async (enablePartitioning) => {
    const { client, all, call } = await useInspection({});
    await call("PATCH", "", { tier: "Standard" });
    await call("POST", "/queues", { name: "q", enablePartitioning });
    const sender = client.createSender("q");
    const sent = [];
    for (const count of [1, 300, 2, 1, 1, 40, 1, 3, 5, 1, 1, 1, 7, 2, 9, 1, 1, 4, 30]) {
      const batch = numbered(sent.length, count);
      await sender.sendMessages(batch);
      sent.push(...batch.map(({ body }) => String(body)));
    }
    const listed = await all("q", "top=250");
    expect(bodies(listed)).toEqual(sent);
    const sequenceNumbers = [1, 2, 300, 344].map((at) => listed[at].sequenceNumber);
    expect((await call("POST", "/inspect/q/delete", { sequenceNumbers })).body).toEqual({ deleted: 4 });
    const kept = sent.filter((_, at) => ![1, 2, 300, 344].includes(at));
    expect(bodies(await all("q", "top=37"))).toEqual(kept);
    expect(bodies(await all("q", "top=37&order=newest"))).toEqual(kept.toReversed());
    expect(bodies(await all("q", "top=7&search=M3"))).toEqual(kept.filter((body) => body.includes("m3")));
  },
);

test("looking changes no count, takes no lock, keeps no idle queue alive, and works on a disabled one", async () => {
  const { client, all, call, clock, get } = await useInspection({
    queues: [{ name: "q" }, { name: "idle", autoDeleteOnIdle: "PT5M" }],
  });
  const sender = client.createSender("q");
  await sender.sendMessages([
    { body: "held" },
    { body: "put off" },
    { body: "free", applicationProperties: { order: 4711 } },
  ]);
  await sender.scheduleMessages({ body: "later" }, new Date(clock.now() + 3_600_000));
  const receiver = client.createReceiver("q", { maxAutoLockRenewalDurationInMs: 0 });
  await receiver.deferMessage((await receiver.receiveMessages(2))[1]);
  expect((await all("q")).map(({ state }) => state)).toEqual(["locked", "deferred", "active", "scheduled"]);
  expect(bodies(await all("q", "state=deferred"))).toEqual(['"put off"']);
  expect(bodies(await all("q", "search=4711"))).toEqual(['"free"']);
  expect(await all("q", "search=x-opt")).toEqual([]);
  expect((await call("POST", "/inspect/q/delete", { sequenceNumbers: [1, 2, 4] })).body).toEqual({
    deleted: 2,
  });
  expect(await receiver.receiveMessages(1)).toMatchObject([{ body: "free", deliveryCount: 0 }]);
  await receiver.close();

  await call("PATCH", "/queues/q", { status: "Disabled" });
  expect(await all("q")).toHaveLength(2);
  await clock.advance(4 * 60_000);
  await all("idle");
  await clock.advance(2 * 60_000);
  expect((await get("/entities/idle")).error.code).toBe("notFound");
});

test("cuts a long body between characters, and reads a large one only when it is asked for or searched", async () => {
  const { client, all, get } = await useInspection({
    queues: [{ name: "q", maxMessageSizeInKilobytes: 4096 }],
  });
  const large = `${"x".repeat(1_500_000)}needle`;
  await client.createSender("q").sendMessages({ body: Buffer.from("€".repeat(100)) });
  await client.createSender("q").sendMessages({ body: Buffer.from(large) });
  const [short, unread] = await all("q");
  expect(short).toMatchObject({ body: "€".repeat(66), bodySize: 300, isBodyCut: true });
  expect(unread).not.toHaveProperty("body");
  expect(await all("q", "search=needle")).toMatchObject([{ sequenceNumber: "2" }]);
  expect((await get("/inspect/q/messages/2")).body).toHaveLength(2 ** 20);
  expect((await get("/inspect/q/messages/2/body")) === large).toBe(true);
});

test("a search finds whatever is shown, however it is stored, and takes no character for a pattern", async () => {
  const { client, all } = await useInspection({ queues: [{ name: "q" }] });
  const wanted = {
    ÉCLAIR: { body: "un éclair" },
    "a.*(b": { subject: "A.*(B" },
    "2031-02-03": { applicationProperties: { due: new Date("2031-02-03Z") } },
    "1.25": { applicationProperties: { price: 1.25 } },
    "987654": { messageId: 987654 },
    ":31337": { body: { port: 31337 }, bodyType: "value" },
  };
  await client
    .createSender("q")
    .sendMessages(Object.values(wanted).map((message) => ({ body: "ab", ...message })));
  for (const [at, text] of Object.keys(wanted).entries()) {
    expect(await all("q", `search=${encodeURIComponent(text)}`), text).toMatchObject([
      { sequenceNumber: String(at + 1) },
    ]);
  }
});

test("counts, resubmits and deletes dead letters by reason", async () => {
  const { client, all, call, get } = await useInspection({ queues: [{ name: "q" }] });
  await client.createSender("q").sendMessages(numbered(0, 30));
  const receiver = client.createReceiver("q");
  for (const message of (await receiver.receiveMessages(30)).toReversed()) {
    const deadLetterReason = ["Timeout", "Invalid", "Invalid"][message.sequenceNumber.toNumber() % 3];
    await receiver.deadLetterMessage(message, { deadLetterReason, deadLetterErrorDescription: "" });
  }
  const path = `/inspect/${encodeURIComponent("q/$DeadLetterQueue")}`;
  expect((await get(`${path}/reasons`)).reasons).toEqual([
    { reason: "Invalid", count: 20 },
    { reason: "Timeout", count: 10 },
  ]);
  expect((await call("POST", `${path}/resubmit`, { reason: "Timeout" })).body).toEqual({ resubmitted: 10 });
  expect((await call("POST", `${path}/resubmit`, { sequenceNumbers: [1, 1, 999] })).body).toEqual({
    resubmitted: 1,
  });
  expect((await call("POST", `${path}/delete`, {})).status).toBe(400);
  expect((await call("POST", "/inspect/q/delete", { reason: "" })).status).toBe(400);
  expect((await call("POST", `${path}/delete`, { reason: "Invalid" })).body).toEqual({ deleted: 19 });
  expect((await all("q")).map(({ applicationProperties }) => applicationProperties)).toEqual(
    Array(11).fill({}),
  );
});

test("reads any session's state, and changes it only while no receiver holds it", async () => {
  const { client, call, get } = await useInspection({ queues: [{ name: "q", requiresSession: true }] });
  await client.createSender("q").sendMessages(["b", ".."].map((sessionId) => ({ body: 1, sessionId })));
  const session = await client.acceptSession("q", "b");
  await session.setSessionState({ step: 2 });
  expect(await get("/inspect/q/sessions")).toEqual([
    { id: "..", lockedUntil: null },
    { id: "b", lockedUntil: expect.any(String) },
  ]);
  expect(await get("/inspect/q/sessions?after=..")).toMatchObject([{ id: "b" }]);
  const state = "/inspect/q/session-state?sessionId=b";
  expect((await get(state)).body).toBe('{"step":2}');
  expect((await call("PUT", state, { body: "3" })).body.error.code).toBe("sessionCannotBeLocked");
  await session.close();
  await call("PUT", state, { body: "3" });
  expect(await (await client.acceptSession("q", "b")).getSessionState()).toBe(3);
});

test("the rule tester foretells just what a send then does, and sends nothing", async () => {
  const subscriptions = [
    { name: "all" },
    { name: "broken", rules: [{ name: "r", filter: "1 / zero = 1" }] },
    {
      name: "dropped",
      deadLetteringOnFilterEvaluationExceptions: false,
      rules: [{ name: "r", filter: "1 / zero = 1" }],
    },
    { name: "none", rules: [{ name: "r", filter: { subject: "order", properties: { total: "120" } } }] },
    { name: "sessions", requiresSession: true },
    {
      name: "twice",
      rules: [
        { name: "a", filter: "total > 100 OR vip = TRUE" },
        { name: "b", action: "SET tier = 'gold'" },
      ],
    },
  ];
  const { call, get } = await useInspection({ topics: [{ name: "t", subscriptions }] });
  const message = { subject: "order", applicationProperties: { total: 120, zero: 0 } };
  const trial = (await call("POST", "/topics/t/test", message)).body;
  expect((await get("/entities/t")).backlog).toEqual({ active: 0, scheduled: 0, deadLetter: 0 });

  await call("POST", "/messages/t/send", message);
  const { entities } = await get("/entities?kind=subscription&topic=t");
  const foretold = Object.fromEntries(trial.subscriptions.map((it) => [it.name, it]));
  for (const { name, counts } of entities) {
    expect(foretold[name], name).toMatchObject({ copies: counts.active, deadLetters: counts.deadLetter });
  }
  expect(trial).toMatchObject({ subscriptionCount: 6, reachedCount: 2 });
  expect(foretold.twice.rules).toMatchObject([
    {
      verdict: "match",
      readings: [
        { property: "total", value: "120" },
        { property: "vip", value: null },
      ],
    },
    { edits: expect.arrayContaining([{ property: "tier", value: "'gold'" }]) },
  ]);
  expect(foretold.none.rules[0].readings).toEqual([
    { property: "sys.Label", value: "'order'", isEqual: true },
    { property: "total", value: "120", isEqual: false },
  ]);
});

test("finds entities by a part of their name, the fullest first", async () => {
  const { call, get } = await useInspection({
    queues: ["eu/Orders", "bills", "us/orders"].map((name) => ({ name })),
  });
  await call("POST", "/messages/us%2Forders/send", {});
  const names = async (query) =>
    (await get(`/entities?kind=queue&${query}`)).entities.map(({ name }) => name);
  expect(await names("search=ORDER")).toEqual(["eu/Orders", "us/orders"]);
  expect(await names("order=active")).toEqual(["us/orders", "bills", "eu/Orders"]);
  expect(await get("/entities?kind=queue&skip=2&top=1")).toMatchObject({
    total: 3,
    entities: [{ name: "us/orders" }],
  });
});

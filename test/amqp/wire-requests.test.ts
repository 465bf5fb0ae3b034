/** What the .NET, Go, Java and Python SDKs demand of `$cbs` and `$management`. */

import { describe, expect, test } from "vitest";
import {
  array,
  described,
  int,
  list,
  long,
  map,
  stringMap,
  symbol,
  symbolMap,
  timestamp,
  uint,
  ulong,
  uuid,
} from "../../src/amqp/values.ts";
import { composite, decodeMessage, encodeMessage, WINDOWS } from "./frames.ts";
import { bySymbol, START_MS, tokenOf, useServer } from "./raw-client.ts";

const SOME_UUID = uuid("00010203-0405-0607-0809-0a0b0c0d0e0f");
const targetAt = (address) => ({ target: composite("target", { address }) });

describe("a reply finds its link, and carries the request's id with its type", () => {
  test.each([
    [".NET", targetAt("1f3a"), "1f3a", "request1", true],
    ["JavaScript", { ...targetAt(null), name: "cbs-7" }, "cbs-7", "id", false],
    ["Python", targetAt("$cbs"), null, SOME_UUID, false],
    ["Go", targetAt("$cbs-reply-to"), "$cbs-reply-to", "id", false],
    ["Java", targetAt("cbs-client-reply-to"), "cbs-client-reply-to", ulong(1), false],
  ])("%s", async (_, replyLink, replyTo, messageId, settled) => {
    const { anonymous, token } = await useServer();
    const [client, bystander] = [await anonymous(), await anonymous()];
    await bystander.receiver("$cbs", replyLink);
    // The same address in another session, and another address in this one, must not get the reply.
    client.send("begin", { ...WINDOWS, channel: 1 });
    await client.receiver("$cbs", { ...replyLink, name: "elsewhere", channel: 1 });
    if (replyTo) await client.receiver("$cbs", targetAt("other"));
    const requests = await client.sender("$cbs");
    const replies = await client.receiver("$cbs", { ...replyLink, credit: 0 });

    const application = stringMap({ operation: "put-token", type: "jwt", name: "sb://localhost/q" });
    client.transfer(
      requests,
      { properties: { messageId, replyTo }, application, value: token("sb://localhost/q") },
      { settled },
    );
    if (!settled)
      expect(await client.next("disposition")).toMatchObject({ settled: true, state: { kind: "accepted" } });
    await client.roundTrip();
    expect(client.frames.filter(({ kind }) => kind === "transfer" || kind === "disposition")).toEqual([]);

    client.flow(replies.handle, { linkCredit: 1 });
    const reply = await client.receive(replies);
    expect(reply.settled).toBe(true);
    expect(reply.message.properties.correlationId).toEqual(messageId);
    expect(reply.message.application).toEqual(
      stringMap({ "status-code": int(202), "status-description": "Accepted" }),
    );
  });
});

describe("$management", () => {
  const OK = { statusCode: int(200), statusDescription: expect.any(String) };

  async function useManagement(address = "q", options = {}) {
    const server = await useServer(options);
    const client = await server.root();
    const request = await client.node(`${address}/$management`);
    const call = (name, fields) =>
      request(
        { operation: `com.microsoft:${name}`, "com.microsoft:server-timeout": long(60_000) },
        stringMap(fields),
      );
    return { ...server, client, call };
  }

  function messagesOf({ body }) {
    expect(body.messages.type).toBe("list");
    const items = body.messages.items.map(({ entries }) => Object.fromEntries(entries));
    return items.map((item) => ({ ...item, ...decodeMessage(item.message) }));
  }

  test("schedule, peek and cancel", async () => {
    const { call } = await useManagement();
    const peek = () => call("peek-message", { "from-sequence-number": long(1), "message-count": int(5) });
    const due = { "x-opt-scheduled-enqueue-time": timestamp(START_MS + 5000) };
    const entry = stringMap({
      message: encodeMessage({ annotations: symbolMap(due), value: "later" }),
      "message-id": "m",
    });
    const numbers = { "sequence-numbers": array("long", [long(1), long(2)]) };
    expect(await call("schedule-message", { messages: list([entry, entry]) })).toEqual({
      ...OK,
      body: numbers,
    });

    const [first] = messagesOf(await peek());
    expect(first.header.deliveryCount).toEqual(uint(0));
    expect(bySymbol(first.annotations)).toMatchObject({
      ...due,
      "x-opt-message-state": int(2),
      "x-opt-sequence-number": long(1),
    });
    expect(await call("cancel-scheduled-message", numbers)).toEqual({ ...OK, body: {} });
    expect((await peek()).statusCode).toEqual(int(204));
  });

  test("renew, defer, receive by number and complete, with the receiver's link gone", async () => {
    const { client, call, clock } = await useManagement();
    await client.deliver(await client.sender("q"), { value: "body" });
    const receiver = await client.receiver("q");
    const tokens = { "lock-tokens": array("uuid", [tokenOf((await client.receive(receiver)).deliveryTag)]) };
    client.send("detach", { handle: receiver.handle, closed: true });
    await clock.advance(1000);
    const expirations = array("timestamp", [timestamp(START_MS + 61_000)]);
    expect(await call("renew-lock", tokens)).toEqual({ ...OK, body: { expirations } });
    expect(await call("update-disposition", { ...tokens, "disposition-status": "defered" })).toMatchObject(
      OK,
    );

    const wanted = { "sequence-numbers": array("long", [long(1)]), "receiver-settle-mode": uint(1) };
    const [deferred] = messagesOf(await call("receive-by-sequence-number", wanted));
    expect(deferred["lock-token"].type).toBe("uuid");
    expect(bySymbol(deferred.deliveryAnnotations)["x-opt-lock-token"]).toEqual(deferred["lock-token"]);
    expect(bySymbol(deferred.annotations)).toMatchObject({
      "x-opt-locked-until": expirations.items[0],
      "x-opt-message-state": int(1),
    });
    const completion = {
      "lock-tokens": array("uuid", [deferred["lock-token"]]),
      "disposition-status": "completed",
    };
    expect(await call("update-disposition", completion)).toMatchObject(OK);
  });

  test.each([
    ["renew-lock", { "lock-tokens": array("uuid", [SOME_UUID]) }, 410, "com.microsoft:message-lock-lost"],
    [
      "receive-by-sequence-number",
      { "sequence-numbers": array("long", [long(9)]), "receiver-settle-mode": uint(1) },
      404,
      "com.microsoft:message-not-found",
    ],
    ["peek-message", {}, 400, "com.microsoft:argument-error"],
    ["unheard-of", {}, 501, "amqp:not-implemented"],
  ])("a failed %s has an int status and a symbol condition", async (name, fields, status, condition) => {
    const { call } = await useManagement();
    expect(await call(name, fields)).toEqual({
      ...OK,
      statusCode: int(status),
      errorCondition: symbol(condition),
      body: {},
    });
  });

  test("session state, renewal and listing", async () => {
    const { client, call } = await useManagement("q", { queues: [{ name: "q", requiresSession: true }] });
    const listing = { "last-updated-time": timestamp(253_402_300_800_000), skip: int(0), top: int(100) };
    expect(await call("get-message-sessions", listing)).toMatchObject({
      statusCode: int(204),
      errorCondition: symbol("com.microsoft:session-not-found"),
    });
    await client.deliver(await client.sender("q"), { properties: { groupId: "s" }, value: "body" });
    expect((await call("get-message-sessions", listing)).body).toEqual({
      "sessions-ids": array("string", ["s"]),
      skip: int(1),
    });

    await client.receiver("q", {
      source: composite("source", {
        address: "q",
        filter: symbolMap({ "com.microsoft:session-filter": "s" }),
      }),
    });
    const session = { "session-id": "s" };
    const state = { "session-state": Buffer.from("state") };
    expect((await call("get-session-state", session)).body).toEqual({ "session-state": null });
    await call("set-session-state", { ...session, ...state });
    expect((await call("get-session-state", session)).body).toEqual(state);
    expect((await call("renew-session-lock", session)).body).toEqual({
      expiration: timestamp(START_MS + 60_000),
    });
  });

  test("a connection that only renews its session's lock is not idle, however long it does", async () => {
    const queues = [{ name: "q", requiresSession: true }];
    const { client, call, clock, realClock } = await useManagement("q", { queues });
    await client.deliver(await client.sender("q"), { properties: { groupId: "s" }, value: "body" });
    const filter = symbolMap({ "com.microsoft:session-filter": "s" });
    const source = composite("source", { address: "q", filter });
    const delivery = await client.receive(await client.receiver("q", { source, credit: 1 }));
    for (let halfMinutes = 0; halfMinutes < 40; halfMinutes++) {
      await Promise.all([clock.advance(30_000), realClock.advance(30_000)]);
      expect((await call("renew-session-lock", { "session-id": "s" })).statusCode).toEqual(int(200));
    }
    expect((await client.settle(delivery, "accepted")).state.kind).toBe("accepted");
  });

  test("rules are described lists with Azure's codes", async () => {
    const topics = [{ name: "t", subscriptions: [{ name: "s", rules: [] }] }];
    const { call } = await useManagement("t/Subscriptions/s", { topics });
    const sql = (expression) => stringMap({ expression });
    const add = (name, fields) =>
      call("add-rule", { "rule-name": name, "rule-description": stringMap(fields) });
    await add("a", { "sql-filter": sql("1=1"), "sql-rule-action": null });
    await add("b", { "sql-filter": sql("x > 1"), "sql-rule-action": sql("SET y = 1") });
    await add("c", { "correlation-filter": stringMap({ label: "red", to: null }) });

    const noAction = described(0x13700000005, list([]));
    const rule = (...fields) =>
      stringMap({ "rule-description": described(0x13700000004, list([...fields, timestamp(START_MS)])) });
    expect((await call("enumerate-rules", { top: int(2 ** 31 - 1), skip: int(0) })).body.rules).toEqual(
      list([
        rule(described(0x1370000007, list([])), noAction, "a"),
        rule(
          described(0x1370000006, list(["x > 1", int(20)])),
          described(0x13700000006, list(["SET y = 1", int(20)])),
          "b",
        ),
        rule(
          described(0x1370000009, list([null, null, null, null, "red", null, null, null, map([])])),
          noAction,
          "c",
        ),
      ]),
    );
  });

  test("a batch delete counts in an int, and 204 means none", async () => {
    const { client, call } = await useManagement();
    await client.deliver(await client.sender("q"), { value: "body" });
    const purge = () =>
      call("batch-delete-messages", {
        "message-count": int(500),
        "enqueued-time-utc": timestamp(START_MS + 1),
      });
    expect(await purge()).toEqual({ ...OK, body: { "message-count": int(1) } });
    expect((await purge()).statusCode).toEqual(int(204));
  });

  test("two nodes may use one reply address in one session", async () => {
    const { client, call } = await useManagement("q", { queues: [{ name: "q" }, { name: "r" }] });
    const request = await client.node("r/$management");
    expect((await request({ operation: "none" }, null)).statusCode).toEqual(int(501));
    expect((await call("none", {})).statusCode).toEqual(int(501));
  });
});

test("a flow follows each management reply, to wake a Python thread whose reply another has read", async () => {
  const client = await (await useServer()).root();
  const requests = await client.sender("q/$management");
  await client.receiver("q/$management");
  await client.roundTrip();
  for (const messageId of ["first", "second"]) {
    client.frames.length = 0;
    const application = stringMap({ operation: "com.microsoft:renew-lock" });
    client.transfer(requests, { properties: { messageId }, application, value: null });
    await client.next("flow", { handle: requests.handle });
    expect(client.frames.map(({ kind }) => kind)).toEqual(["disposition", "transfer"]);
  }
});

/** .NET picks its exception by the condition, which it casts to a symbol. */

import { describe, expect, test } from "vitest";
import { array, int, long, stringMap, symbol, uint } from "../../src/amqp/values.ts";
import { composite } from "../amqp/frames.ts";
import { inSession, inTransaction, SESSION_FILTER, text, useDotnet } from "./client.ts";

const LOCK_MS = 60_000;

/** Older versions use the description as a format string. Only the client's own text may put a brace in it. */
const DESCRIPTION = expect.stringMatching(/^[^{}]+$/);
const error = (condition) => ({ typed: { condition: symbol(condition), description: DESCRIPTION } });
const failure = (status, condition) => ({
  statusCode: int(status),
  errorCondition: symbol(condition),
  statusDescription: DESCRIPTION,
});

describe("a link", () => {
  test("that is refused has neither terminus, and its session serves the next", async () => {
    const { dotnet } = await useDotnet();
    const { name, session } = await dotnet.requestReceiver("q/Subscriptions/none");
    const attach = await dotnet.raw.next("attach", { name });
    expect([attach.source, attach.target]).toEqual([null, null]);
    await dotnet.raw.next("detach", { handle: attach.handle, closed: true });
    expect((await dotnet.receiver("q", { session })).attach.source.address).toBe("/q");
  });

  test.each([
    ["sender", "SendDisabled"],
    ["receiver", "ReceiveDisabled"],
  ])("of a %s is refused by an entity that is %s", async (kind, status) => {
    const { dotnet } = await useDotnet({ queues: [{ name: "q", status }] });
    await expect(dotnet[kind]("q")).rejects.toMatchObject(error("com.microsoft:entity-disabled"));
  });

  test.each([
    [true, {}],
    [false, { [SESSION_FILTER]: "a" }],
  ])("is refused when requiresSession is %s and its filter is %j", async (requiresSession, filter) => {
    const { dotnet } = await useDotnet({ queues: [{ name: "q", requiresSession }] });
    await expect(dotnet.receiver("q", { filter })).rejects.toMatchObject(error("amqp:not-allowed"));
  });
});

describe("a session", () => {
  const useSessions = () => useDotnet({ queues: [{ name: "q", requiresSession: true }] });
  const id = "a";
  const filter = { [SESSION_FILTER]: id };

  test("that does not come within the link's timeout is refused as a timeout, which processors take for idle", async () => {
    const { dotnet, realClock } = await useSessions();
    const asked = await dotnet.requestReceiver("q", { filter: { [SESSION_FILTER]: null } });
    await dotnet.sender("q");
    await realClock.advance(59_000);
    await expect(dotnet.attached(asked)).rejects.toMatchObject(error("com.microsoft:timeout"));
  });

  test("that is held cannot be locked", async () => {
    const { dotnet } = await useSessions();
    await dotnet.receiver("q", { filter });
    await expect(dotnet.receiver("q", { filter })).rejects.toMatchObject(
      error("com.microsoft:session-cannot-be-locked"),
    );
  });

  test("whose lock runs out loses its link, and its requests get 410", async () => {
    const { dotnet, clock } = await useSessions();
    await dotnet.send(await dotnet.sender("q"), inSession(id));
    const [receiver, request] = [await dotnet.receiver("q", { filter }), await dotnet.management("q")];
    await dotnet.receive(receiver);
    await clock.advance(LOCK_MS + 1);
    const lost = "com.microsoft:session-lock-lost";
    const detach = await dotnet.raw.next("detach", { handle: receiver.attach.handle, closed: true });
    expect(detach.error).toMatchObject(error(lost));
    expect(await request("renew-session-lock", { "session-id": id })).toMatchObject(failure(410, lost));
  });
});

describe("a request", () => {
  test("for an unknown sequence number gets 404, and not the condition of a missing entity", async () => {
    const request = await (await useDotnet()).dotnet.management("q");
    const fields = { "sequence-numbers": array("long", [long(7)]), "receiver-settle-mode": uint(1) };
    expect(await request("receive-by-sequence-number", fields)).toMatchObject(
      failure(404, "com.microsoft:message-not-found"),
    );
  });

  test("about a rule fails with the condition of its fault", async () => {
    const { dotnet } = await useDotnet({ topics: [{ name: "t", subscriptions: [{ name: "s" }] }] });
    const request = await dotnet.management("t/Subscriptions/s");
    const add = (name, expression) =>
      request("add-rule", {
        "rule-name": name,
        "rule-description": stringMap({ "sql-filter": stringMap({ expression }) }),
      });
    expect(await add("$Default", "1=1")).toMatchObject(failure(409, "com.microsoft:entity-already-exists"));
    expect(await add("bad", "a = ")).toMatchObject(failure(400, "com.microsoft:argument-error"));
    expect(await request("remove-rule", { "rule-name": "none" })).toMatchObject(
      failure(404, "amqp:not-found"),
    );
  });
});

test("a send over the entity's limit is rejected with the size error", async () => {
  const { dotnet } = await useDotnet({ queues: [{ name: "q", maxMessageSizeInKilobytes: 1024 }] });
  const { state } = await dotnet.send(await dotnet.sender("q"), { data: Buffer.alloc(1024 * 1024 + 1) });
  expect(state).toMatchObject({ kind: "rejected", error: error("amqp:link:message-size-exceeded") });
});

test("a lost lock in a transaction is a bare rejection, and not one that is tried again through $management", async () => {
  const { dotnet, clock } = await useDotnet();
  await dotnet.send(await dotnet.sender("q"), text("slow"));
  const receiver = await dotnet.receiver("q");
  const deliveries = await dotnet.receive(receiver);
  await clock.advance(LOCK_MS + 1);
  const id = await (await dotnet.controller()).declare();
  expect(await dotnet.settle(receiver, deliveries, inTransaction(id, composite("accepted")))).toMatchObject([
    { kind: "rejected", error: error("com.microsoft:message-lock-lost") },
  ]);
});

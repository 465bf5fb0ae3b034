import { describe, expect, test } from "vitest";
import {
  array,
  described,
  int,
  list,
  long,
  stringMap,
  symbol,
  symbolMap,
  timestamp,
  uint,
  uuid,
} from "../../src/amqp/values.ts";
import { composite, decodeMessage, encodeMessage } from "../amqp/frames.ts";
import { bySymbol, START_MS, tokenOf } from "../amqp/raw-client.ts";
import { bodyOf, byString, inSession, SESSION_FILTER, text, useDotnet } from "./client.ts";

const OK = { statusCode: int(200) };
const LOCK_MS = 60_000;
const PEEK = { "from-sequence-number": long(1), "message-count": int(10) };

/** .NET casts `messages` and `rules` to a list of maps. */
function entriesOf(value) {
  expect(value.type).toBe("list");
  return value.items.map(byString);
}

async function useManagement(queue = {}) {
  const server = await useDotnet({ queues: [{ name: "q", ...queue }] });
  const { dotnet } = server;
  const sender = await dotnet.sender("q");
  return {
    ...server,
    send: (message) => dotnet.send(sender, message),
    request: await dotnet.management("q"),
  };
}

describe("$management", () => {
  test("pre-settled requests go on past the first credit of both links", async () => {
    const { request } = await useManagement();
    for (let count = 0; count < 1100; count++)
      expect((await request("peek-message", PEEK)).statusCode.value).toBe(204);
  });

  test("a message without an id is scheduled, peeked and cancelled", async () => {
    const { request } = await useManagement();
    const annotations = symbolMap({ "x-opt-scheduled-enqueue-time": timestamp(START_MS + 1000) });
    const messages = list([
      stringMap({ message: encodeMessage(text("later", { annotations })), "message-id": null }),
    ]);
    const numbers = { "sequence-numbers": array("long", [long(1)]) };
    expect(await request("schedule-message", { messages })).toMatchObject({ ...OK, body: numbers });

    const [peeked] = entriesOf((await request("peek-message", PEEK)).body.messages);
    const message = decodeMessage(peeked.message);
    expect(message.header.deliveryCount).toEqual(uint(0));
    expect(bySymbol(message.annotations)).toMatchObject({
      "x-opt-sequence-number": long(1),
      "x-opt-message-state": int(2),
    });
    expect(await request("cancel-scheduled-message", numbers)).toMatchObject(OK);
  });

  test("the Guid in a tag renews its lock, and a lost lock has a symbol for its condition", async () => {
    const { dotnet, send, request, clock } = await useManagement();
    await send(text("slow"));
    const [{ deliveryTag }] = await dotnet.receive(await dotnet.receiver("q"));
    const renew = () => request("renew-lock", { "lock-tokens": array("uuid", [tokenOf(deliveryTag)]) });
    await clock.advance(1000);
    expect((await renew()).body).toEqual({
      expirations: array("timestamp", [timestamp(START_MS + 1000 + LOCK_MS)]),
    });
    await clock.advance(2 * LOCK_MS);
    expect(await renew()).toMatchObject({
      statusCode: int(410),
      errorCondition: symbol("com.microsoft:message-lock-lost"),
      statusDescription: expect.any(String),
    });
  });

  test.each([
    ["completed", "q", []],
    ["abandoned", "q", ["later"]],
    ["defered", "q", ["later"]],
    ["suspended", "q/$DeadLetterQueue", ["later"]],
  ])(
    "a deferred message has its token and the end of its lock, and is then %s",
    async (status, path, left) => {
      const { dotnet, send, request } = await useManagement();
      await send(text("later"));
      const receiver = await dotnet.receiver("q");
      await dotnet.settle(
        receiver,
        await dotnet.receive(receiver),
        composite("modified", { undeliverableHere: true }),
      );

      const numbers = { "sequence-numbers": array("long", [long(1)]), "receiver-settle-mode": uint(1) };
      const [entry] = entriesOf((await request("receive-by-sequence-number", numbers)).body.messages);
      expect(entry["lock-token"]).toEqual(uuid(expect.any(String)));
      expect(bySymbol(decodeMessage(entry.message).annotations)["x-opt-locked-until"]).toEqual(
        timestamp(START_MS + LOCK_MS),
      );

      const settlement = {
        "lock-tokens": array("uuid", [entry["lock-token"]]),
        "disposition-status": status,
      };
      expect(await request("update-disposition", settlement)).toMatchObject(OK);
      const { messages = list([]) } = (await (await dotnet.management(path))("peek-message", PEEK)).body;
      expect(entriesOf(messages).map(({ message }) => decodeMessage(message).data.toString())).toEqual(left);
    },
  );

  test("a message of an earlier connection is settled through $management", async () => {
    const { dotnet, connect, send } = await useManagement();
    await send(text("held"));
    const [{ deliveryTag }] = await dotnet.receive(await dotnet.receiver("q"));
    dotnet.raw.socket.destroy();
    const request = await (await connect()).management("q");
    const settlement = {
      "lock-tokens": array("uuid", [tokenOf(deliveryTag)]),
      "disposition-status": "completed",
    };
    expect(await request("update-disposition", settlement)).toMatchObject(OK);
    expect(await request("peek-message", PEEK)).toMatchObject({ statusCode: int(204) });
  });

  test("a purge deletes in batches until none is left", async () => {
    const { send, request, clock } = await useManagement();
    for (const body of ["a", "b", "c"]) await send(text(body));
    await clock.advance(1);
    const purge = () =>
      request("batch-delete-messages", {
        "message-count": int(2),
        "enqueued-time-utc": timestamp(START_MS + 1),
      });
    expect(await purge()).toMatchObject({ ...OK, body: { "message-count": int(2) } });
    expect(await purge()).toMatchObject({ ...OK, body: { "message-count": int(1) } });
    expect(await purge()).toMatchObject({ statusCode: int(204) });
  });

  test("a rule sent with nulls for what is unset is listed with an empty action and a map of properties", async () => {
    const { dotnet } = await useDotnet({
      topics: [{ name: "t", subscriptions: [{ name: "s", rules: [] }] }],
    });
    const request = await dotnet.management("t/Subscriptions/s");
    const unset = [
      "correlation-id",
      "message-id",
      "to",
      "reply-to",
      "session-id",
      "reply-to-session-id",
      "content-type",
    ];
    const filter = stringMap({
      ...Object.fromEntries(unset.map((key) => [key, null])),
      label: "sale",
      properties: stringMap({}),
    });
    const description = stringMap({
      "correlation-filter": filter,
      "sql-rule-action": null,
      "rule-name": "sales",
    });
    expect(
      await request("add-rule", { "rule-name": "sales", "rule-description": description }),
    ).toMatchObject(OK);

    const { body } = await request("enumerate-rules", { top: int(100), skip: int(0) });
    const listedFilter = described(
      0x1370000009,
      list([null, null, null, null, "sale", null, null, null, stringMap({})]),
    );
    const listed = described(
      0x13700000004,
      list([listedFilter, described(0x13700000005, list([])), "sales", timestamp(START_MS)]),
    );
    expect(entriesOf(body.rules)).toEqual([{ "rule-description": listed }]);
  });

  test.each([
    ["a > 1", described(0x1370000006, list(["a > 1", int(20)]))],
    ["1=1", described(0x1370000007, list([]))],
    ["1=0", described(0x1370000008, list([]))],
  ])("the filter %s and an action are listed by their codes, and removed", async (expression, filter) => {
    const { dotnet } = await useDotnet({
      topics: [{ name: "t", subscriptions: [{ name: "s", rules: [] }] }],
    });
    const request = await dotnet.management("t/Subscriptions/s");
    const description = stringMap({
      "sql-filter": stringMap({ expression }),
      "sql-rule-action": stringMap({ expression: "SET b = 2" }),
    });
    await request("add-rule", { "rule-name": "r", "rule-description": description });
    const listRules = async () =>
      entriesOf((await request("enumerate-rules", { top: int(2 ** 31 - 1), skip: int(0) })).body.rules);
    const action = described(0x13700000006, list(["SET b = 2", int(20)]));
    expect(await listRules()).toEqual([
      { "rule-description": described(0x13700000004, list([filter, action, "r", timestamp(START_MS)])) },
    ]);
    expect(await request("remove-rule", { "rule-name": "r" })).toMatchObject(OK);
    expect(await listRules()).toEqual([]);
  });
});

describe("sessions", () => {
  const useSessions = () => useManagement({ requiresSession: true });

  test("the next session is granted when it appears, as a bare string, with its lock's end in ticks", async () => {
    const { dotnet, send } = await useSessions();
    const asked = await dotnet.requestReceiver("q", { filter: { [SESSION_FILTER]: null } });
    await send(inSession("a"));
    const { attach } = await dotnet.attached(asked);
    expect(bySymbol(attach.source.typed.filter)).toEqual({ [SESSION_FILTER]: "a" });
    const ticks = BigInt(START_MS + LOCK_MS) * 10_000n + 621_355_968_000_000_000n;
    expect(bySymbol(attach.typed.properties)["com.microsoft:locked-until-utc"]).toEqual(long(ticks));
  });

  test("a short receive is drained, and the link then takes new credit", async () => {
    const { dotnet, send } = await useSessions();
    await send(inSession("a"));
    const receiver = await dotnet.receiver("q", { filter: { [SESSION_FILTER]: "a" } });
    dotnet.flow(receiver, 10);
    await dotnet.take(receiver);
    dotnet.flow(receiver, 9, { drain: true });
    const drained = await dotnet.raw.next("flow", { handle: receiver.attach.handle, linkCredit: 0 });
    expect(drained.typed.deliveryCount).toEqual(uint(10));
    receiver.deliveryCount = 10;
    await send(inSession("a"));
    expect((await dotnet.receive(receiver)).map(bodyOf)).toEqual(["a"]);
  });

  test("state is binary or null, an empty one clears it, and a renewal is a timestamp", async () => {
    const { dotnet, request } = await useSessions();
    await dotnet.receiver("q", { filter: { [SESSION_FILTER]: "a" } });
    const session = { "session-id": "a" };
    const step = Buffer.from("step");
    for (const state of [step, Buffer.alloc(0), step, null]) {
      expect(await request("set-session-state", { ...session, "session-state": state })).toMatchObject(OK);
      expect((await request("get-session-state", session)).body).toEqual({
        "session-state": state === step ? step : null,
      });
    }
    expect((await request("renew-session-lock", session)).body).toEqual({
      expiration: timestamp(START_MS + LOCK_MS),
    });
  });

  test("DateTime.MaxValue lists the sessions that have messages or state, each once, in pages", async () => {
    const { dotnet, send, request } = await useSessions();
    for (const id of ["b", "c", "e"]) await send(inSession(id));
    for (const id of ["a", "c", "cc", "d", "f", "g"]) {
      await dotnet.receiver("q", { filter: { [SESSION_FILTER]: id } });
      await request("set-session-state", { "session-id": id, "session-state": Buffer.from("state") });
    }
    const page = async (skip) => {
      const listing = { "last-updated-time": timestamp(253_402_300_799_999), skip: int(skip), top: int(3) };
      return (await request("get-message-sessions", listing)).body["sessions-ids"]?.items;
    };
    expect([await page(0), await page(3), await page(6), await page(8)]).toEqual([
      ["a", "b", "c"],
      ["cc", "d", "e"],
      ["f", "g"],
      undefined,
    ]);
    expect(await page(1)).toEqual(["b", "c", "cc"]);
  });

  test("a shared session is refused as not implemented", async () => {
    const { dotnet } = await useSessions();
    const filter = {
      "com.microsoft:non-exclusive-session-filter": described(0x137000000e, list(["a", null])),
    };
    await expect(dotnet.receiver("q", { filter })).rejects.toMatchObject({
      condition: "amqp:not-implemented",
    });
  });
});

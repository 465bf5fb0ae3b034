/** What the .NET, Go, Java and Python SDKs demand of links and messages, and the JavaScript SDK forgives. */

import { describe, expect, test } from "vitest";
import {
  described,
  int,
  long,
  stringMap,
  symbol,
  symbolMap,
  timestamp,
  uint,
  ulong,
} from "../../src/amqp/values.ts";
import { composite, encodeMessage } from "./frames.ts";
import { bySymbol, START_MS, tokenOf, useServer } from "./raw-client.ts";

const LOCK_MS = 60_000;
const SESSION_FILTER = "com.microsoft:session-filter";

/** A client that has sent the message to `q`, and holds its lock. */
async function useDelivery(message = { value: "body" }) {
  const server = await useServer();
  const client = await server.root();
  await client.deliver(await client.sender("q"), message);
  const receiver = await client.receiver("q", { rcvSettleMode: 1 });
  return { ...server, client, receiver, delivery: await client.receive(receiver) };
}

test("the open states a frame size, a channel limit and a timeout that .NET accepts", async () => {
  const { typed } = await (await (await useServer()).anonymous()).next("open");
  expect(typed).toMatchObject({
    maxFrameSize: uint(262_144),
    channelMax: { type: "ushort", value: 4999 },
    idleTimeOut: uint(120_000),
  });
});

test("the open states no larger a frame than the client's, which the C library could not write", async () => {
  const client = await (await useServer()).anonymous({ maxFrameSize: 65_536 });
  expect((await client.next("open")).typed.maxFrameSize).toEqual(uint(65_536));
});

describe("links", () => {
  test.each([
    ["Go, Java and JavaScript", "Orders/EU"],
    [".NET", "/orders%2Feu"],
    ["Python", "amqps://localhost:5672/ORDERS/eu/"],
  ])("the address of %s is found and echoed, with both settle modes", async (_, address) => {
    const client = await (await useServer({ queues: [{ name: "orders/eu" }] })).root();
    const sender = await client.sender(address, { sndSettleMode: 0, rcvSettleMode: 1 });
    expect(sender).toMatchObject({
      name: "link-0",
      role: true,
      sndSettleMode: 0,
      rcvSettleMode: 1,
      source: { address: "client" },
      target: { address },
    });
    expect(sender.typed.maxMessageSize).toEqual(ulong(1_048_576));
    expect(bySymbol(sender.typed.properties)["com.microsoft:max-message-batch-size"]).toEqual(
      ulong(1_048_576),
    );
    const receiver = await client.receiver(address);
    expect(receiver).toMatchObject({
      role: false,
      sndSettleMode: 2,
      rcvSettleMode: 0,
      source: { address },
      target: { address: "client" },
    });
    expect(receiver.typed.initialDeliveryCount).toEqual(uint(0));
  });

  test.each([
    "t/subscriptions/s",
    "t/Subscriptions/s/$deadletterqueue",
    "q/$Transfer/$DeadLetterQueue",
    "q/$DeadLetterQueue/$management",
  ])("%s can be received from", async (address) => {
    const client = await (
      await useServer({ topics: [{ name: "t", subscriptions: [{ name: "s" }] }] })
    ).root();
    expect((await client.receiver(address)).source.address).toBe(address);
  });

  test.each([true, false])("a missing entity is refused in the words that clients look for", async (role) => {
    const error = await (await (await useServer()).root()).refusal(role, "absent");
    expect(error.typed.condition).toEqual(symbol("amqp:not-found"));
    expect(error.description).toMatch(/The messaging entity '.*absent' could not be found\./);
  });

  test("a drain of an empty queue is answered at once", async () => {
    const client = await (await useServer()).root();
    const { handle } = await client.receiver("q", { credit: 0 });
    client.flow(handle, { linkCredit: 7, drain: true });
    expect(await client.next("flow", { handle })).toMatchObject({
      nextIncomingId: 0,
      deliveryCount: 7,
      linkCredit: 0,
      drain: true,
    });
  });
});

describe("a delivered message", () => {
  test("has the exact types of header, annotations and properties", async () => {
    const forged = symbolMap({ "x-opt-sequence-number": long(99), "x-opt-partition-key": "key" });
    const { delivery } = await useDelivery({ header: { ttl: 5000 }, annotations: forged, value: "body" });
    const { header, annotations, properties, starts } = delivery.message;
    expect(delivery).toMatchObject({ deliveryId: 0, messageFormat: 0, settled: false });
    expect(starts.filter((start) => !start.startsWith("0053"))).toEqual([]);
    expect(header).toMatchObject({ deliveryCount: uint(0), ttl: uint(5000) });
    expect(bySymbol(annotations)).toMatchObject({
      "x-opt-sequence-number": long(1),
      "x-opt-enqueued-time": timestamp(START_MS),
      "x-opt-locked-until": timestamp(START_MS + LOCK_MS),
      "x-opt-partition-key": "key",
    });
    expect(annotations.entries.flat()).not.toContain(null);
    expect(properties).toMatchObject({
      messageId: expect.any(String),
      creationTime: timestamp(START_MS),
      absoluteExpiryTime: timestamp(START_MS + 5000),
    });
  });

  test.each(["x-opt-partition-key", "x-opt-via-partition-key"])(
    "has %s as a string, though Python passed it on as bytes",
    async (name) => {
      const annotations = symbolMap({ [name]: Buffer.from("clé") });
      const { delivery } = await useDelivery({ annotations, value: "body" });
      expect(bySymbol(delivery.message.annotations)[name]).toBe("clé");
    },
  );

  test("has its lock token as its tag, in .NET's byte order", async () => {
    const { delivery } = await useDelivery();
    expect(tokenOf(Buffer.from([...Array(16).keys()])).value).toBe("03020100-0504-0706-0809-0a0b0c0d0e0f");
    expect(bySymbol(delivery.message.deliveryAnnotations)["x-opt-lock-token"]).toEqual(
      tokenOf(delivery.deliveryTag),
    );
  });

  test("keeps the bytes of its application properties and body", async () => {
    const timespan = {
      type: "described",
      descriptor: symbol("com.microsoft:timespan"),
      value: long(2n ** 62n + 1n),
    };
    const sections = { application: stringMap({ timespan }), value: ulong(2n ** 64n - 1n) };
    const { delivery } = await useDelivery(sections);
    expect(delivery.payload.toString("hex").endsWith(encodeMessage(sections).toString("hex"))).toBe(true);
  });

  test("is settled in receive-and-delete; a batch gives its inner messages", async () => {
    const client = await (await useServer()).root();
    const batch = Buffer.concat(
      ["one", "two"].map((value) => encodeMessage({ data: encodeMessage({ value }) })),
    );
    const disposition = await client.deliver(await client.sender("q"), batch, { messageFormat: 0x80013700 });
    expect(disposition).toMatchObject({ settled: true, state: { kind: "accepted" } });
    const receiver = await client.receiver("q", { sndSettleMode: 1 });
    for (const value of ["one", "two"]) {
      expect(await client.receive(receiver)).toMatchObject({
        settled: true,
        deliveryTag: expect.any(Buffer),
        message: { value },
      });
    }
  });
});

describe("settlement", () => {
  const deadLetter = (info) => ({
    error: composite("error", { condition: symbol("com.microsoft:dead-letter"), info }),
  });

  test.each([
    ["accepted", {}],
    ["released", {}],
    ["modified", {}],
    ["modified", { undeliverableHere: true }],
    ["rejected", {}],
    ["rejected", deadLetter(null)],
  ])("%s is confirmed in kind, with no error", async (kind, fields) => {
    const { client, delivery } = await useDelivery();
    const reply = await client.settle(delivery, kind, fields);
    expect(reply).toMatchObject({ settled: true, state: { kind } });
    expect(reply.state.error ?? null).toBeNull();
  });

  test("an abandon counts and merges properties, a release does not count, and each tag is new", async () => {
    const { client, receiver, delivery } = await useDelivery();
    await client.settle(delivery, "modified", { annotations: symbolMap({ tries: int(1) }) });
    const second = await client.receive(receiver);
    expect(second.message).toMatchObject({
      header: { deliveryCount: uint(1) },
      application: stringMap({ tries: int(1) }),
    });
    expect(second.deliveryTag).not.toEqual(delivery.deliveryTag);
    await client.settle(second, "released");
    expect((await client.receive(receiver)).message.header.deliveryCount).toEqual(uint(1));
  });

  test("Python's null dead-letter description is left out", async () => {
    const { client, delivery } = await useDelivery();
    const state = composite(
      "rejected",
      deadLetter(stringMap({ DeadLetterReason: "why", DeadLetterErrorDescription: null })),
    );
    client.send("disposition", { role: true, first: delivery.deliveryId, settled: true, state });
    const { message } = await client.receive(await client.receiver("q/$DeadLetterQueue"));
    expect(message.application).toEqual(stringMap({ DeadLetterReason: "why" }));
  });

  test("after the lock has expired, it is rejected", async () => {
    const { client, delivery, clock } = await useDelivery();
    await clock.advance(LOCK_MS + 1);
    expect((await client.settle(delivery, "accepted")).state.error.condition).toBe(
      "com.microsoft:message-lock-lost",
    );
  });
});

describe("sessions", () => {
  const useSessions = () => useServer({ queues: [{ name: "q", requiresSession: true }] });
  const filtered = (value, fields = {}) => ({
    source: composite("source", { address: "q", filter: symbolMap({ [SESSION_FILTER]: value }) }),
    ...fields,
  });

  test.each([
    ["bare", (id) => id],
    ["described, for Go", (id) => described(0x137000000cn, id)],
  ])(
    "the next session is waited for, and its id comes back %s, with its expiry in ticks",
    async (_, form) => {
      const client = await (await useSessions()).root();
      const handle = client.requestLink(true, "q", filtered(form(null)));
      client.flow(handle, { linkCredit: 1 });
      await client.deliver(await client.sender("q"), { properties: { groupId: "s1" }, value: "body" });
      const attach = await client.next("attach", { handle });
      expect(attach.source.typed.filter).toEqual(symbolMap({ [SESSION_FILTER]: form("s1") }));
      const ticks = BigInt(START_MS + LOCK_MS) * 10_000n + 621_355_968_000_000_000n;
      expect(attach.typed.properties).toEqual(symbolMap({ "com.microsoft:locked-until-utc": long(ticks) }));
      expect((await client.receive(attach)).message.properties.groupId).toBe("s1");
    },
  );

  test("a receiver that only waits hears of a lost lock a second late, and gets nothing meanwhile", async () => {
    const { root, clock, realClock } = await useSessions();
    const [holder, other] = [await root(), await root()];
    await holder.receiver("q", filtered("s1"));
    await clock.advance(LOCK_MS);
    await other.deliver(await other.sender("q"), { properties: { groupId: "s1" }, value: "body" });
    await other.receive(await other.receiver("q", filtered("s1")));
    await realClock.advance(999);
    await holder.roundTrip();
    expect(holder.frames.filter(({ kind }) => ["transfer", "detach"].includes(kind))).toEqual([]);
    await realClock.advance(1);
    expect((await holder.next("detach")).error.condition).toBe("com.microsoft:session-lock-lost");

    await clock.advance(LOCK_MS);
    expect((await other.next("detach")).error.condition).toBe("com.microsoft:session-lock-lost");
  });

  test("each refusal and loss has its condition", async () => {
    const { root, clock, realClock } = await useSessions();
    const [holder, other] = [await root(), await root()];
    await holder.receiver("q", filtered("s1", { credit: 0 }));
    expect((await other.refusal(true, "q", filtered("s1"))).condition).toBe(
      "com.microsoft:session-cannot-be-locked",
    );
    expect((await other.refusal(true, "q")).condition).toBe("amqp:not-allowed");
    expect(
      (await other.deliver(await other.sender("q"), { value: "no session" })).state.error.condition,
    ).toBe("amqp:not-allowed");

    other.requestLink(
      true,
      "q",
      filtered(null, { properties: symbolMap({ "com.microsoft:timeout": uint(500) }) }),
    );
    await other.roundTrip();
    await realClock.advance(500);
    await clock.advance(LOCK_MS + 1);
    expect((await other.next("detach")).error.condition).toBe("com.microsoft:timeout");
    expect((await holder.next("detach")).error.condition).toBe("com.microsoft:session-lock-lost");
  });
});

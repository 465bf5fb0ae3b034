import { describe, expect, test } from "vitest";
import { encode } from "../../src/amqp/encoder.ts";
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
import { composite, encodeMessage } from "../amqp/frames.ts";
import { bySymbol, START_MS } from "../amqp/raw-client.ts";
import { bodyOf, byString, FRAME_BYTES, text, useDotnet } from "./client.ts";

const ACCEPTED = composite("accepted");
const BATCH_FORMAT = 0x80013700;
const DAY_MS = 86_400_000;

const dotnetValue = (name, value) => ({
  type: "described",
  descriptor: symbol(`com.microsoft:${name}`),
  value,
});
const TYPED_PROPERTIES = {
  span: dotnetValue("timespan", long(36_000_000_001n)),
  time: dotnetValue("datetime-offset", long(638_000_000_000_000_001n)),
  uri: dotnetValue("uri", "https://example.com/a%20b"),
  letter: { type: "char", value: "é" },
  price: { type: "decimal128", value: Buffer.from("303c0000000000000000000000003039", "hex") },
};

/** A client with a sender and a receiver, and the given messages in the queue. */
async function useQueue(messages, queue = {}) {
  const server = await useDotnet({ queues: [{ name: "q", ...queue }] });
  const { dotnet } = server;
  const sender = await dotnet.sender("q");
  for (const message of messages) expect((await dotnet.send(sender, message)).state.kind).toBe("accepted");
  return { ...server, sender, receiver: await dotnet.receiver("q") };
}

describe("authorization", () => {
  test("a token is answered with the hyphenated int that .NET reads", async () => {
    const { dotnet } = await useDotnet();
    expect(await dotnet.putToken("q")).toEqual({
      "status-code": int(202),
      "status-description": expect.any(String),
    });
  });

  test("a wrong key gets 401, since .NET would retry a 400 or 403", async () => {
    const { connect, token } = await useDotnet();
    const dotnet = await connect(token("amqp://localhost", { key: "wrong" }));
    expect(await dotnet.putToken("q")).toMatchObject({ "status-code": int(401) });
  });

  test("a token put again keeps a link open past the first one's expiry", async () => {
    const { connect, token, realClock } = await useDotnet();
    const dotnet = await connect(token("amqp://localhost", { expiresAtMs: START_MS + 10_000 }));
    const sender = await dotnet.sender("q");
    await dotnet.putToken("q", token("amqp://localhost"));
    await realClock.advance(15_000);
    expect((await dotnet.send(sender, text("renewed"))).state.kind).toBe("accepted");
  });
});

describe("addresses with a leading slash", () => {
  const entities = {
    queues: [{ name: "eu/orders" }],
    topics: [{ name: "t", subscriptions: [{ name: "s" }] }],
  };

  test.each([
    ["eu/orders", "EU/Orders"],
    ["t", "t/Subscriptions/s"],
  ])("what is sent to %s is received from %s, and the addresses are echoed", async (to, from) => {
    const { dotnet } = await useDotnet(entities);
    const [sender, receiver] = [await dotnet.sender(to), await dotnet.receiver(from)];
    expect([sender.attach.target.address, receiver.attach.source.address]).toEqual([`/${to}`, `/${from}`]);
    await dotnet.send(sender, text("hello"));
    expect((await dotnet.receive(receiver)).map(bodyOf)).toEqual(["hello"]);
    await dotnet.close(sender);
    await dotnet.close(receiver);
  });

  test("a missing queue is not found by its token's status, which .NET reads as such", async () => {
    const { dotnet } = await useDotnet();
    expect(await dotnet.putToken("none")).toMatchObject({ "status-code": int(404) });
  });

  test.each(["receiver", "management"])(
    "a %s of a missing subscription is not found, and the connection lives",
    async (kind) => {
      const { dotnet } = await useDotnet({ queues: [{ name: "q" }], topics: [{ name: "t" }] });
      const error = {
        condition: "amqp:not-found",
        description: expect.stringMatching(/^The messaging entity '[^{}]+' could not be found\.[^{}]*$/),
      };
      await expect(dotnet[kind]("t/Subscriptions/none")).rejects.toMatchObject(error);
      expect((await dotnet.send(await dotnet.sender("q"), text("next"))).state.kind).toBe("accepted");
    },
  );
});

describe("sending", () => {
  test("the attach states both size limits as ulongs", async () => {
    const { sender } = await useQueue([], { maxMessageSizeInKilobytes: 4096 });
    expect(sender.attach.typed.maxMessageSize).toEqual(ulong(4096 * 1024));
    expect(bySymbol(sender.attach.typed.properties)).toMatchObject({
      "com.microsoft:max-message-batch-size": ulong(1024 * 1024),
    });
  });

  test("a batch gives its inner messages, and not the id that its envelope repeats", async () => {
    const { dotnet, sender, receiver } = await useQueue([], { requiresDuplicateDetection: true });
    const inner = ["a", "b"].map((id) => encodeMessage(text(id, { properties: { messageId: id } })));
    const envelope = [
      encodeMessage({ properties: { messageId: "a" } }),
      ...inner.map((bytes) => encode(described(0x75, bytes))),
    ];
    expect(
      (await dotnet.send(sender, Buffer.concat(envelope), { messageFormat: BATCH_FORMAT })).state.kind,
    ).toBe("accepted");
    const received = await dotnet.receive(receiver, 2);
    expect(received.map(({ message }) => message.properties.messageId)).toEqual(["a", "b"]);
  });

  test("a large message goes both ways in frames of 64 KiB, within an unlimited window", async () => {
    const body = "0123456789".repeat(50_000);
    const { dotnet, receiver } = await useQueue([text(body)]);
    const [delivery] = await dotnet.receive(receiver);
    expect(bodyOf(delivery) === body).toBe(true);
    expect(Math.max(...delivery.frames.map(({ bytes }) => bytes.length))).toBeLessThanOrEqual(FRAME_BYTES);
  });

  test("TimeSpan, DateTimeOffset, Uri, char and decimal properties come back as they were", async () => {
    const { dotnet, receiver } = await useQueue([
      text("typed", { application: stringMap(TYPED_PROPERTIES) }),
    ]);
    const [{ message }] = await dotnet.receive(receiver);
    expect(byString(message.application)).toEqual(TYPED_PROPERTIES);
  });

  test("a time to live beyond the header's range survives in the two timestamps", async () => {
    const clientNowMs = START_MS - 5000;
    const properties = {
      creationTime: timestamp(clientNowMs),
      absoluteExpiryTime: timestamp(clientNowMs + 100 * DAY_MS),
    };
    const { dotnet, receiver } = await useQueue([
      text("patient", { header: { ttl: 0xffff_ffff }, properties }),
    ]);
    const [{ message }] = await dotnet.receive(receiver);
    expect(message.properties).toMatchObject({
      creationTime: timestamp(START_MS),
      absoluteExpiryTime: timestamp(START_MS + 100 * DAY_MS),
    });
  });

  test("a refusal is a rejection with a full error", async () => {
    const { dotnet } = await useDotnet({ queues: [{ name: "q", requiresSession: true }] });
    const { state } = await dotnet.send(await dotnet.sender("q"), text("no session"));
    expect(state.kind).toBe("rejected");
    expect(state.error.typed).toMatchObject({
      condition: symbol("amqp:not-allowed"),
      description: expect.any(String),
    });
  });
});

describe("receiving", () => {
  test("a bare message gets every field that .NET reads without checking", async () => {
    const { dotnet, receiver } = await useQueue([text("bare")]);
    expect(receiver.attach.rcvSettleMode).toBe(1);
    const [{ message, deliveryTag, settled }] = await dotnet.receive(receiver);
    expect([deliveryTag.length, settled ?? false]).toEqual([16, false]);
    expect(message.header.deliveryCount).toEqual(uint(0));
    expect(message.properties.messageId).toEqual(expect.any(String));
    expect(message.properties.absoluteExpiryTime?.value ?? 0).toBeLessThan(Date.UTC(10_000, 0));
    expect(bySymbol(message.annotations)).toMatchObject({
      "x-opt-sequence-number": long(1),
      "x-opt-enqueued-time": timestamp(START_MS),
      "x-opt-locked-until": timestamp(START_MS + 60_000),
    });
  });

  test("the annotations of a forwarded dead letter have the types that .NET casts them to", async () => {
    const queues = [{ name: "graveyard" }, { name: "q", forwardDeadLetteredMessagesTo: "graveyard" }];
    const { dotnet } = await useDotnet({ queues });
    const sent = { "x-opt-partition-key": "key", "x-opt-scheduled-enqueue-time": timestamp(START_MS - 1) };
    await dotnet.send(await dotnet.sender("q"), text("bad", { annotations: symbolMap(sent) }));
    const receiver = await dotnet.receiver("q");
    await dotnet.settle(receiver, await dotnet.receive(receiver), composite("rejected"));
    const [{ message }] = await dotnet.receive(await dotnet.receiver("graveyard"));
    expect(bySymbol(message.annotations)).toMatchObject({
      ...sent,
      "x-opt-deadletter-source": "q",
      "x-opt-enqueue-sequence-number": long(1),
    });
  });

  test("receive-and-delete echoes its mode, which .NET adopts, and settles the transfer", async () => {
    const { dotnet } = await useQueue([text("once")]);
    const receiver = await dotnet.receiver("q", { deletes: true });
    expect(receiver.attach.sndSettleMode).toBe(1);
    expect(await dotnet.receive(receiver)).toMatchObject([{ settled: true }]);
  });

  test("credit that is taken back is not used, for .NET closes a link that overruns it", async () => {
    const { dotnet, sender, receiver } = await useQueue([]);
    dotnet.flow(receiver, 10);
    dotnet.flow(receiver, 0);
    await dotnet.send(sender, text("late"));
    const other = await dotnet.receiver("q");
    expect((await dotnet.receive(other))[0].message.header.deliveryCount).toEqual(uint(0));
    expect(dotnet.raw.frames.filter(({ kind }) => kind === "transfer")).toEqual([]);
  });

  test("closing drains first, and what is then released has no delivery counted", async () => {
    const { dotnet, receiver } = await useQueue([text("prefetched")]);
    dotnet.flow(receiver, 10);
    const { deliveryId } = await dotnet.take(receiver);
    dotnet.flow(receiver, 9, { drain: true });
    expect(await dotnet.raw.next("flow", { handle: receiver.attach.handle })).toMatchObject({
      deliveryCount: 10,
      linkCredit: 0,
    });
    const { channel } = receiver.session;
    dotnet.raw.send("disposition", {
      channel,
      role: true,
      first: deliveryId,
      settled: true,
      state: composite("released"),
    });
    await dotnet.close(receiver);
    const [{ message }] = await dotnet.receive(await dotnet.receiver("q"));
    expect(message.header.deliveryCount).toEqual(uint(0));
  });
});

describe("settling", () => {
  test("one disposition completes a range", async () => {
    const { dotnet, receiver } = await useQueue(["a", "b", "c"].map((body) => text(body)));
    const states = await dotnet.settle(receiver, await dotnet.receive(receiver, 3), ACCEPTED);
    expect(states.map(({ kind }) => kind)).toEqual(["accepted", "accepted", "accepted"]);
  });

  test("in a range, only the lock that has expired is refused", async () => {
    const { dotnet, receiver, clock } = await useQueue([text("old"), text("new")]);
    const [old] = await dotnet.receive(receiver);
    await clock.advance(40_000);
    const [recent] = await dotnet.receive(receiver);
    await clock.advance(40_000);
    expect(await dotnet.settle(receiver, [old, recent], ACCEPTED)).toMatchObject([
      { kind: "rejected", error: { condition: "com.microsoft:message-lock-lost" } },
      { kind: "accepted" },
    ]);
  });

  test("an abandon without delivery-failed counts, and its symbol keys become string keys", async () => {
    const { dotnet, receiver } = await useQueue([text("again")]);
    const abandon = composite("modified", { annotations: symbolMap(TYPED_PROPERTIES) });
    expect(await dotnet.settle(receiver, await dotnet.receive(receiver), abandon)).toMatchObject([
      { kind: "modified" },
    ]);
    const [{ message }] = await dotnet.receive(receiver);
    expect(message.header.deliveryCount).toEqual(uint(1));
    expect(byString(message.application)).toEqual(TYPED_PROPERTIES);
  });

  test.each([
    ["modified", { undeliverableHere: true }],
    ["released", {}],
  ])("the outcome %s %j is answered in kind", async (kind, fields) => {
    const { dotnet, receiver } = await useQueue([text("back")]);
    const states = await dotnet.settle(receiver, await dotnet.receive(receiver), composite(kind, fields));
    expect(states).toMatchObject([{ kind }]);
  });

  const reasons = { DeadLetterReason: "why", DeadLetterErrorDescription: "how", attempt: int(3) };
  test.each([
    ["no error", null, {}],
    [
      "reasons",
      composite("error", { condition: symbol("com.microsoft:dead-letter"), info: symbolMap(reasons) }),
      reasons,
    ],
  ])("a rejection with %s dead-letters, and is answered with no error", async (_name, error, properties) => {
    const { dotnet, receiver } = await useQueue([text("bad")]);
    const states = await dotnet.settle(
      receiver,
      await dotnet.receive(receiver),
      composite("rejected", { error }),
    );
    expect(states).toMatchObject([{ kind: "rejected", error: null }]);
    const [{ message }] = await dotnet.receive(await dotnet.receiver("q/$DeadLetterQueue"));
    expect(byString(message.application ?? stringMap({}))).toEqual(properties);
  });
});

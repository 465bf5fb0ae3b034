import { Duplex } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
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
  ulong,
} from "../../src/amqp/values.ts";
import { OPERATIONS } from "../../src/api/amqp/management/node.ts";
import { serveAmqp } from "../../src/api/amqp/serve.ts";
import { MemoryStore } from "../../src/store/memory-store.ts";
import { attachFields, composite, encodeMessage, frame, frameOf, saslInit } from "./frames.ts";
import { RawClient, START_MS, useServer } from "./raw-client.ts";

const MIB = 1024 * 1024;
const nested = (depth) => (depth === 0 ? null : list([nested(depth - 1)]));

test.each([
  ["malformed", frameOf(Buffer.from("005312c0ff01", "hex")), "amqp:decode-error"],
  [
    "oversized",
    Buffer.concat([Buffer.from("7fffffff02000000", "hex"), Buffer.alloc(MIB)]),
    "amqp:connection:framing-error",
  ],
  [
    "deeply nested",
    frame("attach", attachFields(0, true, "q", { properties: nested(500) })),
    "amqp:decode-error",
  ],
  ["endlessly described", frameOf(Buffer.alloc(200_000)), "amqp:decode-error"],
])("a frame that is %s closes that connection alone", async (_, bytes, condition) => {
  const { root } = await useServer();
  const [careless, other] = [await root(), await root()];
  careless.write(bytes);
  expect((await careless.next("close")).error.condition).toBe(condition);
  await careless.ended;
  expect((await other.deliver(await other.sender("q"), { value: "fine" })).state.kind).toBe("accepted");
});

test.each([
  ["malformed", Buffer.from("005377a1ff", "hex"), "amqp:decode-error"],
  [
    "deeply nested",
    encodeMessage({ application: stringMap({ deep: nested(500) }), value: null }),
    "amqp:decode-error",
  ],
  ["too large", encodeMessage({ data: Buffer.alloc(2 * MIB) }), "amqp:link:message-size-exceeded"],
])("a message that is %s is rejected, and its link goes on", async (_, bytes, condition) => {
  const client = await (await useServer()).root();
  const sender = await client.sender("q");
  for (let at = 0; at < bytes.length; at += 100_000) {
    const payload = bytes.subarray(at, at + 100_000);
    client.send("transfer", { handle: 0, deliveryId: 77, more: at + 100_000 < bytes.length, payload });
  }
  expect((await client.next("disposition")).state.error.condition).toBe(condition);
  expect((await client.deliver(sender, { value: "fine" })).state.kind).toBe("accepted");
});

// `useServer` fails a test in which the server logs a fault, and Vitest one with an uncaught error.
describe("odd values are served or refused, and are never a fault of the server", () => {
  const odd = fc.constantFrom(
    ...[
      null,
      true,
      "",
      "s",
      "completed",
      "x".repeat(300),
      symbol("s"),
      Buffer.alloc(0),
      encodeMessage({ value: "v" }),
    ],
    ...[
      int(-1),
      int(0),
      int(1),
      long(2n ** 63n - 1n),
      long(-(2n ** 63n)),
      ulong(2n ** 64n - 1n),
      timestamp(9e18),
      timestamp(-9e18),
    ],
    ...[
      list([]),
      list([null]),
      list([stringMap({ message: Buffer.of(0) })]),
      array("long", [long(-1), long(2n ** 62n)]),
      array("uuid", []),
    ],
    ...[map([[null, null]]), stringMap({ "sql-filter": stringMap({ expression: "(" }) }), described(1, null)],
  );
  const mapOf = (toMap, keys) =>
    fc
      .record(Object.fromEntries(keys.split(" ").map((key) => [key, odd])), {
        requiredKeys: [],
        noNullPrototype: true,
      })
      .map(toMap);

  test("in management requests", async () => {
    const client = await (await useServer()).root();
    const request = await client.node("q/$management");
    const keys =
      "from-sequence-number message-count session-id messages sequence-numbers lock-tokens receiver-settle-mode disposition-status properties-to-modify session-state last-updated-time skip top rule-name rule-description enqueued-time-utc";
    const requests = fc.tuple(fc.constantFrom(...OPERATIONS.keys()), mapOf(stringMap, keys));
    for (const [operation, body] of fc.sample(requests, { seed: 3, numRuns: 300 })) {
      expect((await request({ operation }, body)).statusCode, operation).not.toEqual(int(500));
    }
  });

  test("in messages and their settlements", async () => {
    const client = await (await useServer()).root();
    const sender = await client.sender("q");
    const receiver = await client.receiver("q", { credit: 10_000 });
    const sometimes = fc.oneof(fc.constant(null), fc.constant(null), odd);
    const messages = fc.record({
      header: fc.record({ ttl: sometimes }),
      annotations: fc
        .tuple(fc.constantFrom("x-opt-scheduled-enqueue-time", "x-opt-partition-key", "x"), odd)
        .map(([key, value]) => symbolMap({ [key]: value })),
      properties: fc.record({
        messageId: sometimes,
        groupId: sometimes,
        creationTime: sometimes,
        absoluteExpiryTime: sometimes,
      }),
      application: mapOf(stringMap, "a"),
      value: odd,
    });
    let deliveredCount = 0;
    for (const [message, info] of fc.sample(fc.tuple(messages, mapOf(stringMap, "DeadLetterReason b")), {
      seed: 5,
      numRuns: 300,
    })) {
      const { state } = await client.deliver(sender, message);
      expect(state.error?.condition).not.toBe("amqp:internal-error");
      while (client.frames.some(({ kind }) => kind === "transfer")) {
        await client.settle(await client.receive(receiver), "rejected", {
          error: composite("error", { condition: symbol("c"), info }),
        });
        deliveredCount++;
      }
    }
    expect(deliveredCount).toBeGreaterThan(10);
  });
});

/** A connection whose transport takes nothing more while `isStalled`, since a socket's buffers vary. */
async function useStallable({ host, realClock, faults }, namespace = host.defaultNamespace) {
  const transport = { isStalled: false, heldBack: () => {} };
  const clientSide = new Duplex({
    read() {},
    write(chunk, _, done) {
      serverSide.push(chunk);
      done();
    },
  });
  const serverSide = new Duplex({
    read() {},
    write(chunk, _, done) {
      clientSide.push(chunk);
      if (transport.isStalled) transport.heldBack = done;
      else done();
    },
  });
  const log = { error: ({ err }) => faults.push(err) };
  serveAmqp(serverSide, { resolveNamespace: () => namespace, realClock, log });
  onTestFinished(() => void serverSide.destroy());
  const [{ name, primaryKey }] = host.defaultNamespace.description.authorizationRules;
  return {
    serverSide,
    client: await new RawClient(clientSide).handshake(saslInit("PLAIN", `\0${name}\0${primaryKey}`)),
    stall: () => Object.assign(transport, { isStalled: true }),
    unstall: () => Object.assign(transport, { isStalled: false }).heldBack(),
  };
}

function slowStore() {
  const store = new MemoryStore();
  let disk = Promise.resolve();
  const open = store.open.bind(store);
  store.open = async (id) => {
    const keyspace = await open(id);
    const commit = keyspace.commit.bind(keyspace);
    return Object.assign(keyspace, { commit: (writes) => disk.then(() => commit(writes)) });
  };
  /** Returns the function that lets them finish. */
  const holdCommits = () => {
    let finish = () => {};
    disk = new Promise((resolve) => {
      finish = resolve;
    });
    onTestFinished(() => finish());
    return finish;
  };
  return { store, holdCommits };
}

async function someTurns() {
  for (let turn = 0; turn < 50; turn++) await nextTurn();
}

describe("back-pressure", () => {
  const large = encodeMessage({ data: Buffer.alloc(200_000) });

  test.each([
    ["peek-lock", 0],
    ["receive-and-delete", 1],
  ])(
    "a %s receiver that stops reading is sent little, and the rest once it reads",
    async (_, sndSettleMode) => {
      const server = await useServer();
      const { client, serverSide, stall, unstall } = await useStallable(server);
      const sender = await client.sender("q");
      for (let count = 0; count < 60; count++) await client.deliver(sender, large);
      const receiver = await client.receiver("q", { sndSettleMode, credit: 0 });
      stall();
      client.flow(receiver.handle, { linkCredit: 60 });
      await someTurns();
      expect(serverSide.writableLength).toBeGreaterThan(0);
      expect(serverSide.writableLength).toBeLessThan(2 * MIB);

      const other = await server.root();
      const { message } = await other.receive(await other.receiver("q", { credit: 1 }));
      expect(message.data).toHaveLength(200_000);
      unstall();
      for (let count = 0; count < 59; count++) await client.receive(receiver);
    },
  );

  test("a client that asks and never reads is no longer read from", async () => {
    const { client, serverSide, stall, unstall } = await useStallable(await useServer());
    const name = "n".repeat(60_000);
    stall();
    for (let handle = 0; handle < 150; handle++) {
      client.write(
        frame("attach", attachFields(handle, false, "q", { name })),
        frame("detach", { handle, closed: true }),
      );
      await nextTurn();
    }
    expect(serverSide.isPaused()).toBe(true);
    expect(serverSide.writableLength).toBeLessThan(5 * MIB);
    unstall();
    await client.next("detach", { handle: 149 });
  });

  test("a sender faster than the store is no longer read from, and hears nothing until the commit", async () => {
    const { store, holdCommits } = slowStore();
    const { client, serverSide } = await useStallable(await useServer({}, { store }));
    const sender = await client.sender("q");
    const finishCommit = holdCommits();
    for (let count = 0; count < 100; count++) {
      client.transfer(sender, large);
      await nextTurn();
    }
    expect(100 * large.length - serverSide.readableLength).toBeLessThan(9 * MIB);
    expect(client.frames.filter(({ kind }) => kind === "disposition")).toEqual([]);
    finishCommit();
    expect((await client.next("disposition", { last: 99 })).state.kind).toBe("accepted");
  });

  test("management requests that wait for the store do not hold up a token", async () => {
    const { store, holdCommits } = slowStore();
    const { root, token } = await useServer({}, { store });
    const client = await root();
    const putToken = await client.node("$cbs");
    const requests = await client.sender("q/$management");
    await client.receiver("q/$management");
    holdCommits();
    const annotations = symbolMap({ "x-opt-scheduled-enqueue-time": timestamp(START_MS + 60_000) });
    const value = stringMap({
      messages: list([stringMap({ message: encodeMessage({ annotations, value: "later" }) })]),
    });
    const application = stringMap({ operation: "com.microsoft:schedule-message" });
    for (let count = 0; count < 100; count++) client.transfer(requests, { application, value });
    const reply = await putToken(
      { operation: "put-token", name: "sb://localhost/q" },
      token("sb://localhost/q"),
    );
    expect(reply["status-code"]).toEqual(int(202));
    expect(client.frames.filter(({ kind }) => kind === "transfer")).toEqual([]);
  });

  test("requests whose replies are not taken use up their link's credit", async () => {
    const client = await (await useServer()).anonymous();
    const requests = await client.sender("$cbs");
    const replies = await client.receiver("$cbs", { credit: 0 });
    for (let count = 0; count < 1024; count++) client.transfer(requests, { value: null }, { settled: true });
    client.flow(requests.handle, { echo: true });
    expect((await client.next("flow", { handle: requests.handle })).linkCredit).toBe(0);
    client.flow(replies.handle, { linkCredit: 1024 });
    expect((await client.next("flow", { handle: requests.handle })).linkCredit).toBeGreaterThan(0);
  });
});

test("a fault inside a timer ends that connection, not the process", async () => {
  const server = await useServer();
  const allows = vi.fn(() => true);
  const { description, broker, budget, quotas, connections, respell } = server.host.defaultNamespace;
  const authenticator = { password: async () => ({ expiresAtMs: Infinity, allows }) };
  const { client } = await useStallable(server, {
    description,
    broker,
    budget,
    quotas,
    connections,
    respell,
    authenticator,
  });
  await client.sender("q");
  allows.mockImplementation(() => JSON.parse("{"));
  await server.realClock.advance(60_000);
  expect((await client.next("close")).error.condition).toBe("amqp:internal-error");
  expect(server.faults.splice(0)).toEqual([expect.any(SyntaxError)]);
});

test("a client that vanishes in the middle of a message leaves nothing behind", async () => {
  const { root, host } = await useServer();
  const client = await root();
  client.transfer(await client.sender("q"), { value: "half" }, { more: true });
  await client.roundTrip();
  client.socket.resetAndDestroy();
  await expect.poll(() => host.defaultNamespace.clients.size).toBe(0);
});

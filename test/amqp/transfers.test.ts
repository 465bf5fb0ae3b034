import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ACCEPTED } from "../../src/amqp/delivery-state.ts";
import { limits } from "../../src/amqp/limits.ts";
import { UnsettledDeliveries } from "../../src/amqp/unsettled-deliveries.ts";
import { attachFields, composite, frame, kindsOf, WINDOWS } from "./frames.ts";
import { bodies, opened, patterned } from "./scripted-peer.ts";

const UINT_MAX = 2 ** 32 - 1;
const transfer = (deliveryId, fields = {}) =>
  frame("transfer", { handle: 0, deliveryId, payload: Buffer.from("x"), ...fields });
const accept = (first, last, settled = true) =>
  frame("disposition", { role: true, first, last, settled, state: composite("accepted") });
const only = (kind, frames) => frames.filter((one) => one.kind === kind);

describe("from the peer", () => {
  test("neighbouring deliveries share one disposition, and a settled one gets none", () => {
    const frames = opened({ role: "sender", creditWindow: 100 }).feed(
      transfer(0),
      transfer(1),
      transfer(2, { settled: true }),
      transfer(3),
    );
    expect(frames).toMatchObject([
      { role: true, first: 0, last: 1, settled: true, state: { kind: "accepted" } },
      { first: 3, last: 3 },
    ]);
  });

  test("counts and ids wrap at 2^32", () => {
    const start = UINT_MAX - 1;
    const engine = opened({
      role: "sender",
      creditWindow: 100,
      begin: { nextOutgoingId: start },
      attach: { initialDeliveryCount: start },
    });
    const frames = engine.feed(transfer(start), transfer(UINT_MAX), transfer(0));
    expect(frames).toMatchObject([
      { first: start, last: UINT_MAX },
      { first: 0, last: 0 },
    ]);
    expect(engine.flow({ echo: true })).toMatchObject([
      { nextIncomingId: 1, deliveryCount: 1, linkCredit: 97 },
    ]);
  });

  test("credit returns only as messages are settled, and sending without it loses the link", () => {
    const engine = opened({ role: "sender", creditWindow: 4, holdsMessages: true });
    expect(engine.feed(transfer(0), transfer(1), transfer(2), transfer(3))).toEqual([]);
    engine.links[0].settle(engine.received[0], ACCEPTED);
    expect(engine.feed()).toMatchObject([{ kind: "disposition" }, { deliveryCount: 4, linkCredit: 1 }]);
    const frames = engine.feed(transfer(4), transfer(5));
    expect(frames).toMatchObject([
      { kind: "detach", error: { condition: "amqp:link:transfer-limit-exceeded" } },
    ]);
  });

  test("a link that we close answers what it took, detaches, and rejects each late delivery once", () => {
    const error = { condition: "amqp:unauthorized-access", message: "The key has gone." };
    const rejection = (first) => ({
      first,
      state: { kind: "rejected", error: { condition: error.condition } },
    });
    const engine = opened({ role: "sender", holdsMessages: true });
    const [link] = engine.links;
    engine.feed(transfer(0), transfer(1, { more: true }));
    link.close(error);
    expect(engine.feed(transfer(1), transfer(2))).toMatchObject([rejection(1), rejection(2)]);

    link.settle(engine.received[0], ACCEPTED);
    expect(engine.feed()).toMatchObject([
      { first: 0, state: { kind: "accepted" } },
      { kind: "detach", error: { condition: error.condition } },
    ]);
    const late = [transfer(3, { more: true }), transfer(3), transfer(4, { settled: true })];
    expect(engine.feed(...late)).toMatchObject([rejection(3)]);
    expect(engine.received).toHaveLength(1);
  });

  test.each([
    [false, ["disposition", "detach"]],
    [true, ["detach"]],
  ])("a revoked link detaches only behind its next transfer (settled: %s)", (settled, kinds) => {
    const engine = opened({ role: "sender" });
    engine.links[0].revoke({ condition: "amqp:unauthorized-access", message: "The key has gone." });
    expect(engine.feed()).toEqual([]);
    expect(engine.feed(transfer(0, { settled })).map(({ kind }) => kind)).toEqual(kinds);
    expect(engine.received).toEqual([]);
  });

  test("the credit that a sender claims is ignored", () => {
    expect(opened({ role: "sender" }).flow({ linkCredit: 300, echo: true })).toMatchObject([
      { linkCredit: 8 },
    ]);
  });

  test.each([
    [100, 1],
    [limits.chunkBytes, 65_536],
    [2.5 * limits.chunkBytes, 100_003],
  ])("%i bytes in frames of %i are gathered, under the first frame's id and format", (size, step) => {
    const engine = opened({ role: "sender" });
    const body = patterned(size);
    for (let at = 0; at < size; at += step) {
      const fields = { more: at + step < size, payload: body.subarray(at, at + step) };
      engine.feed(
        at === 0 ? transfer(9, { ...fields, messageFormat: 0x80013700 }) : transfer(undefined, fields),
      );
    }
    expect(engine.received.map(({ id, format }) => [id, format])).toEqual([[9, 0x80013700]]);
    expect(engine.received[0].body.equals(body)).toBe(true);
    expect(engine.connection.usage.partialBytes).toBe(0);
  });

  test("the frames of two links may interleave", () => {
    const engine = opened({ role: "sender" });
    engine.send("attach", attachFields(1, false, "q"));
    engine.feed(transfer(0, { more: true }), transfer(1, { handle: 1 }), transfer(0));
    expect(engine.received.map(({ id, body }) => [id, `${body}`])).toEqual([
      [1, "x"],
      [0, "xx"],
    ]);
  });

  test("a delivery keeps its first id, though a later frame gives another", () => {
    const engine = opened({ role: "sender" });
    expect(engine.feed(transfer(0, { more: true }), transfer(1))).toMatchObject([{ first: 0, last: 0 }]);
    expect(engine.received).toMatchObject([{ id: 0, size: 2 }]);
  });

  test("an aborted delivery is dropped, and its credit returns", () => {
    const engine = opened({ role: "sender", creditWindow: 1 });
    expect(
      engine.feed(transfer(0, { more: true }), transfer(0, { aborted: true, more: true })),
    ).toMatchObject([{ deliveryCount: 1, linkCredit: 1 }]);
    engine.feed(transfer(1));
    expect(engine.received).toMatchObject([{ id: 1, size: 1 }]);
  });

  test("a message past the link's largest is counted but not kept", () => {
    const engine = opened({ role: "sender", maxMessageSize: 1000 });
    for (let count = 0; count < 50; count++)
      engine.feed(transfer(0, { more: true, payload: patterned(600) }));
    expect(engine.connection.usage.partialBytes).toBe(600);
    engine.feed(transfer(0));
    expect(engine.received).toMatchObject([{ size: 30_001, body: Buffer.alloc(0) }]);
  });

  test("our window is renewed before it runs out", () => {
    const engine = opened({ role: "sender" });
    const [{ incomingWindow }] = engine.send("flow", { ...WINDOWS, echo: true });
    const frames = engine.feed(Buffer.concat(Array(incomingWindow - 1).fill(transfer(0, { more: true }))));
    expect(frames).toMatchObject([
      { kind: "flow", handle: null, nextIncomingId: incomingWindow / 2, incomingWindow },
    ]);
  });
});

describe("to the peer", () => {
  test("a flow replaces the credit, less what is on its way", () => {
    const engine = opened({ role: "receiver", queue: bodies(10) });
    expect(engine.flow({ linkCredit: 2 })).toHaveLength(2);
    expect(engine.flow({ linkCredit: 2 })).toHaveLength(0);
    expect(engine.flow({ deliveryCount: 1, linkCredit: 4 })).toHaveLength(3);
  });

  test("a drain sends what there is, then uses up the credit", () => {
    expect(opened({ role: "receiver", queue: bodies(1) }).flow({ linkCredit: 5, drain: true })).toMatchObject(
      [
        { kind: "transfer" },
        { kind: "flow", nextIncomingId: 0, deliveryCount: 5, linkCredit: 0, drain: true },
      ],
    );
  });

  test("the delivery count wraps at 2^32", () => {
    const engine = opened({ role: "receiver" });
    engine.flow({ linkCredit: UINT_MAX, drain: true });
    engine.queue.push(...bodies(9));
    expect(engine.flow({ deliveryCount: UINT_MAX, linkCredit: 3 })).toHaveLength(3);
    expect(engine.flow({ deliveryCount: UINT_MAX, linkCredit: 4, drain: true }).at(-1).deliveryCount).toBe(3);
  });

  test("credit that comes before our attach is remembered", () => {
    const engine = opened({ queue: bodies(3) });
    expect([
      ...engine.send("attach", attachFields(0, true, "later")),
      ...engine.flow({ linkCredit: 2 }),
    ]).toEqual([]);
    engine.accept(engine.links[0]);
    expect(kindsOf(engine.feed())).toEqual(["attach", "transfer", "transfer"]);
  });

  test("messages of any size arrive whole within any frame size and window, and the drain's answer last", () => {
    const sizes = fc.array(fc.oneof(fc.integer({ min: 440, max: 520 }), fc.nat(20_000)), {
      minLength: 1,
      maxLength: 3,
    });
    const arrives = fc.property(
      sizes,
      fc.constantFrom(512, 513, 9000),
      fc.integer({ min: 1, max: 9 }),
      (lengths, maxFrameSize, incomingWindow) => {
        const queue = lengths.map(patterned);
        const engine = opened({ role: "receiver", open: { maxFrameSize }, queue });
        const frames = engine.flow({ incomingWindow, linkCredit: 9, drain: true });
        for (let seen = 0; frames.at(-1).kind !== "flow"; ) {
          expect(frames.length - seen).toBe(incomingWindow);
          seen = frames.length;
          frames.push(...engine.send("flow", { ...WINDOWS, nextIncomingId: seen, incomingWindow }));
        }
        const transfers = frames.slice(0, -1);
        expect(Math.max(...transfers.map(({ bytes }) => bytes.length))).toBeLessThanOrEqual(maxFrameSize);
        expect(transfers.filter(({ more }) => !more).map(({ deliveryId }) => deliveryId)).toEqual([
          ...queue.keys(),
        ]);
        expect(Buffer.concat(transfers.map(({ payload }) => payload)).equals(Buffer.concat(queue))).toBe(
          true,
        );
      },
    );
    fc.assert(arrives, { seed: 11, numRuns: 100 });
  });

  test("a window that shrinks below what is in flight stays shut", () => {
    const engine = opened({ role: "receiver", queue: bodies(9) });
    expect(engine.flow({ incomingWindow: 3, linkCredit: 9 })).toHaveLength(3);
    expect(engine.send("flow", { ...WINDOWS, nextIncomingId: 1, incomingWindow: 1 })).toEqual([]);
  });

  test("closing a link drops its waiting frames, and lets the next link go on", () => {
    const engine = opened({
      role: "receiver",
      open: { maxFrameSize: 512 },
      queue: [patterned(5000), ...bodies(1)],
    });
    engine.flow({ incomingWindow: 1, linkCredit: 1 });
    engine.send("attach", attachFields(1, true, "q"));
    engine.flow({ handle: 1, incomingWindow: 1, linkCredit: 1 });
    engine.send("detach", { handle: 0, closed: true });
    expect(engine.send("flow", { ...WINDOWS, nextIncomingId: 1 })).toMatchObject([
      { handle: 1, deliveryId: 1 },
    ]);
  });

  test("output stops at its limit, and goes on when the transport has room", () => {
    const engine = opened({ role: "receiver", queue: Array(30).fill(patterned(limits.outputBytesMax / 8)) });
    expect(engine.flow({ linkCredit: 100 })).toHaveLength(8);
    engine.connection.setWritable(false);
    expect(engine.feed()).toEqual([]);
    engine.connection.setWritable(true);
    expect(engine.feed()).toHaveLength(8);
  });
});

describe("the peer's dispositions", () => {
  const withUnsettled = (count) => {
    const engine = opened({ role: "receiver", queue: bodies(count) });
    engine.flow({ linkCredit: count });
    return engine;
  };

  test("a range settles each delivery once, and is answered as a range", () => {
    const engine = withUnsettled(400);
    expect(engine.feed(accept(1, 300, false))).toMatchObject([
      { role: false, first: 1, last: 300, settled: true },
    ]);
    expect(engine.feed(accept(0, 2 ** 31 - 1), accept(0, 5))).toEqual([]);
    expect(engine.outcomes.map(([id]) => id).sort((a, b) => a - b)).toEqual([...Array(400).keys()]);
  });

  test("a range may wrap", () => {
    const engine = withUnsettled(3);
    engine.feed(accept(UINT_MAX, 0), accept(UINT_MAX - 1000, 1));
    expect(engine.outcomes).toEqual([
      [0, "accepted"],
      [1, "accepted"],
    ]);
  });

  test("progress alone settles nothing", () => {
    const engine = withUnsettled(1);
    engine.send("disposition", { role: true, first: 0, state: composite("received", { sectionNumber: 0 }) });
    engine.send("disposition", { role: false, first: 0, settled: true });
    expect(engine.outcomes).toEqual([]);
  });

  test("a closed link's deliveries are forgotten", () => {
    const engine = withUnsettled(2);
    engine.send("detach", { handle: 0, closed: true });
    expect(only("disposition", engine.feed(accept(0, 1, false)))).toEqual([]);
    expect(engine.outcomes).toEqual([]);
  });

  test("neither a wide range nor a detach looks at the deliveries that it does not concern", () => {
    const unsettled = new UnsettledDeliveries();
    const [busy, brief] = [0, 1].map(() => ({ state: "open", unsettledCount: 0 }));
    let lookCount = 0;
    const watched = { get: (target, key) => ++lookCount && target[key] };
    for (let id = 0; id < 20_000; id++)
      unsettled.add(new Proxy({ id, link: id === 7 ? brief : busy }, watched));
    lookCount = 0;
    expect(unsettled.idsWithin(19_999, 1_000_000)).toEqual([19_999]);
    brief.state = "closed";
    unsettled.forget(brief);
    expect(lookCount).toBeLessThan(200);
    expect([unsettled.take(7), unsettled.size]).toEqual([undefined, 19_999]);
  });
});

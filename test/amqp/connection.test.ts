import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { encode } from "../../src/amqp/encoder.ts";
import { limits } from "../../src/amqp/limits.ts";
import { array, list, symbol, symbolMap, ubyte } from "../../src/amqp/values.ts";
import {
  AMQP_HEADER,
  attachFields,
  composite,
  fieldNames,
  frame,
  frameOf,
  kindsOf,
  SASL_HEADER,
  saslInit,
  WINDOWS,
} from "./frames.ts";
import { bodies, Engine, opened, patterned } from "./scripted-peer.ts";

const OPEN = frame("open", { containerId: "peer", maxFrameSize: 512 });

describe("SASL", () => {
  test("the mechanisms are an array of symbols", () => {
    const [, offer] = new Engine().feed(SASL_HEADER);
    expect(offer.typed.mechanisms).toEqual(array("symbol", ["MSSBCBS", "ANONYMOUS", "PLAIN"].map(symbol)));
  });

  test.each([["MSSBCBS"], ["ANONYMOUS", "a key's name"], ["PLAIN", "\0user\0right"]])(
    "%s succeeds, with the open sent right behind it",
    (mechanism, response) => {
      const frames = new Engine().feed(SASL_HEADER, saslInit(mechanism, response), AMQP_HEADER, OPEN);
      expect(kindsOf(frames)).toEqual(["saslHeader", "saslMechanisms", "saslOutcome", "amqpHeader", "open"]);
      expect(frames[2].typed.code).toEqual(ubyte(0));
    },
  );

  test.each([["EXTERNAL"], ["PLAIN", "\0user\0wrong"], ["PLAIN", "no separators"]])(
    "%s %j fails, and what follows is not read",
    (mechanism, response) => {
      const engine = new Engine();
      const frames = engine.feed(SASL_HEADER, saslInit(mechanism, response), AMQP_HEADER, OPEN);
      expect(frames.at(-1)).toMatchObject({ kind: "saslOutcome", code: 1 });
      expect(engine.closings).toEqual(["amqp:unauthorized-access"]);
    },
  );

  test("PLAIN without a response gets an empty challenge", () => {
    const engine = new Engine();
    expect(engine.feed(SASL_HEADER, saslInit("PLAIN")).at(-1).challenge).toEqual(Buffer.alloc(0));
    expect(engine.send("saslResponse", { response: Buffer.from("as\0user\0right") })).toMatchObject([
      { code: 0 },
    ]);
    expect(engine.passwords).toMatchObject([{ user: "user", password: "right" }]);
  });

  test("input waits while a password is checked, up to a limit", () => {
    const [patient, greedy] = [new Engine(), new Engine()];
    for (const engine of [patient, greedy]) {
      engine.holdsPassword = true;
      expect(engine.feed(SASL_HEADER, saslInit("PLAIN", "\0a\0b"), AMQP_HEADER, OPEN)).toHaveLength(2);
    }
    patient.connection.finishSasl(true);
    expect(kindsOf(patient.feed())).toEqual(["saslOutcome", "amqpHeader", "open"]);
    greedy.feed(Buffer.alloc(limits.handshakeBytesMax));
    expect(greedy.closings).toEqual(["amqp:resource-limit-exceeded"]);
  });

  test("it may be left out", () => {
    expect(kindsOf(new Engine().feed(AMQP_HEADER, OPEN))).toEqual(["amqpHeader", "open"]);
  });

  test("another protocol is answered with our header", () => {
    const engine = new Engine();
    expect(kindsOf(engine.feed(Buffer.from("AMQP\x00\x00\x09\x01")))).toEqual(["saslHeader"]);
    expect(engine.connection.isClosed).toBe(true);
  });
});

describe("a whole conversation", () => {
  const conversation = Buffer.concat([
    SASL_HEADER,
    saslInit("PLAIN", "\0user\0right"),
    AMQP_HEADER,
    OPEN,
    frame("begin", WINDOWS),
    frame("attach", attachFields(0, false, "q")),
    frame("attach", attachFields(1, true, "q")),
    frame("attach", attachFields(2, true, "missing")),
    frameOf(Buffer.alloc(0)),
    frame("transfer", { handle: 0, deliveryId: 0, more: true, payload: patterned(40) }),
    frame("transfer", { handle: 0, payload: patterned(30) }),
    frame("flow", { ...WINDOWS, handle: 1, deliveryCount: 0, linkCredit: 5, drain: true }),
    frame("disposition", { role: true, first: 0, state: composite("accepted") }),
    frame("detach", { handle: 0, closed: true }),
    frame("end"),
    frame("close"),
  ]);
  const play = (...pieces) => {
    const engine = new Engine();
    engine.queue.push(patterned(600));
    const frames = pieces.flatMap((piece) => engine.feed(piece));
    // A disposition is held back for its neighbours, so its place depends on where a read ends.
    const ordered = frames.toSorted((a, b) => (a.kind === "disposition") - (b.kind === "disposition"));
    const summary = ordered.map(({ kind, bytes }) => `${kind} ${bytes?.toString("hex")}`).join();
    return { frames, summary: `${summary} ${engine.received.map(({ body }) => body)}`, engine };
  };

  test("every performative has all its fields, starts with 00 53, and fits the peer's frames", () => {
    const frames = play(conversation).frames.slice(4);
    expect(new Set(kindsOf(frames)).size).toBe(9);
    for (const { kind, bytes, fieldCount, error } of frames) {
      expect([kind, fieldCount]).toEqual([kind, fieldNames(kind).length]);
      expect(bytes.toString("hex", 8, 12)).toMatch(/^0053..[cd]0$/);
      expect(bytes.length).toBeLessThanOrEqual(512);
      if (error) expect(error.fieldCount).toBe(3);
    }
  });

  test("it is answered alike wherever its bytes are split", () => {
    const { summary } = play(conversation);
    for (let at = 1; at < conversation.length; at++) {
      expect(play(conversation.subarray(0, at), conversation.subarray(at)).summary).toBe(summary);
    }
    expect(play(...[...conversation].map((byte) => Buffer.of(byte))).summary).toBe(summary);
  });

  test("damaged anywhere, it never throws, and nothing follows a close", () => {
    const edits = fc.array(fc.tuple(fc.nat(conversation.length - 1), fc.nat(255)), {
      minLength: 1,
      maxLength: 3,
    });
    const survives = fc.property(edits, (changes) => {
      const damaged = Buffer.from(conversation);
      for (const [at, byte] of changes) damaged[at] = byte;
      const { frames, engine } = play(damaged);
      expect(kindsOf(frames).slice(0, -1)).not.toContain("close");
      expect(engine.closings.length).toBeLessThanOrEqual(1);
    });
    fc.assert(survives, { seed: 7, numRuns: 600 });
  });
});

test("a performative may have a symbolic descriptor and an extended header", () => {
  const body = encode({ ...composite("begin", WINDOWS), descriptor: symbol("amqp:begin:list") });
  const extended = frameOf(Buffer.concat([Buffer.alloc(4), body]), 7).fill(3, 4, 5);
  expect(opened().feed(extended)).toMatchObject([{ kind: "begin", channel: 7, remoteChannel: 7 }]);
});

describe("time", () => {
  test("heartbeats go at half the peer's timeout, and only if it has one", () => {
    const engine = opened({ open: { idleTimeOut: 10_000 } });
    expect(engine.connection.tick(1000)).toBe(6000);
    expect(kindsOf(engine.feed())).toEqual(["heartbeat"]);
    const quiet = opened();
    quiet.connection.tick(0);
    expect(quiet.feed()).toEqual([]);
  });

  test("a silent peer is dropped, and a heartbeat of its own puts that off", () => {
    const engine = opened();
    engine.connection.tick(0);
    engine.feed(frameOf(Buffer.alloc(0)));
    engine.connection.tick(limits.silenceMsMax);
    engine.connection.tick(2 * limits.silenceMsMax - 1);
    expect(engine.closings).toEqual([]);
    engine.connection.tick(2 * limits.silenceMsMax);
    expect(engine.feed()).toMatchObject([{ kind: "close", error: { condition: "amqp:connection:forced" } }]);
  });
});

describe("endings", () => {
  test("a refusal is an attach without termini and a detach; the session lives on", () => {
    const engine = opened();
    expect(engine.send("attach", attachFields(0, false, "missing"))).toMatchObject([
      { kind: "attach", source: null, target: null },
      { kind: "detach", closed: true, error: { condition: "amqp:not-found" } },
    ]);
    expect(
      engine.feed(frame("transfer", { handle: 0, deliveryId: 0 }), frame("detach", { handle: 0 })),
    ).toEqual([]);
    expect(kindsOf(engine.send("attach", attachFields(0, false, "q")))).toEqual(["attach", "flow"]);
  });

  test("an error's description is cut between characters to fit a small frame", () => {
    const [, { error }] = opened({ open: { maxFrameSize: 513 } }).send(
      "attach",
      attachFields(0, true, "missing"),
    );
    expect(error.description).toMatch(/^é{100,}$/);
  });

  test("an answer that cannot fit the peer's frames closes the connection", () => {
    const engine = opened({ open: { maxFrameSize: 512 } });
    const frames = engine.send("attach", attachFields(0, false, "q".repeat(600)));
    expect(frames).toMatchObject([{ kind: "close", error: { condition: "amqp:frame-size-too-small" } }]);
    expect(engine.links[0].state).toBe("closed");
  });

  test("frames that come after their session's end are ignored", () => {
    const engine = opened({ role: "receiver" });
    expect(kindsOf(engine.send("end"))).toEqual(["end"]);
    expect([
      ...engine.send("detach", { handle: 0 }),
      ...engine.flow({ linkCredit: 1 }),
      ...engine.send("end"),
    ]).toEqual([]);
    expect(engine.connection.usage).toMatchObject({ linkCount: 0, partialBytes: 0, attachBytes: 0 });
    expect(engine.closings).toEqual([]);
  });

  test("a close comes after the dispositions that were owed, and nothing comes after it", () => {
    const engine = opened({ role: "sender" });
    engine.feed(
      frame("begin", { ...WINDOWS, channel: 1 }),
      frame("attach", attachFields(0, true, "q", { channel: 1 })),
    );
    engine.links[0].whenClosed(() => engine.links[1].close());
    const frames = engine.feed(frame("transfer", { handle: 0, deliveryId: 0 }), frame("close"), frame("end"));
    expect(kindsOf(frames)).toEqual(["disposition", "close"]);
    expect(engine.closings).toEqual([undefined]);
  });

  test("once it is about to close, a link that we close ends without a detach", () => {
    const engine = opened({ role: "receiver" });
    engine.connection.prepareToClose();
    engine.links[0].close({ condition: "amqp:connection:forced", message: "Stopping." });
    expect([engine.links[0].state, engine.feed()]).toEqual(["closed", []]);
  });

  test("a frame whose writing failed is never sent", () => {
    const engine = opened({ role: "receiver" });
    engine.flow({ linkCredit: 1 });
    const broken = { tag: Buffer.alloc(16), encode: () => JSON.parse("{") };
    expect(() => engine.links[0].send(broken, undefined)).toThrow(SyntaxError);
    expect(kindsOf(engine.send("close"))).toEqual(["close"]);
  });
});

describe("a breach closes the connection with its condition", () => {
  const hex = (text) => Buffer.from(text, "hex");
  test.each([
    ["a frame shorter than its header", hex("0000000402000000"), "amqp:connection:framing-error"],
    ["a frame of 4 GB", hex("ffffffff02000000"), "amqp:connection:framing-error"],
    ["a data offset past the frame", hex("00000008ff000000"), "amqp:connection:framing-error"],
    ["a SASL frame", saslInit("PLAIN"), "amqp:connection:framing-error"],
    [
      "a channel past the limit",
      frame("begin", { ...WINDOWS, channel: 5000 }),
      "amqp:connection:framing-error",
    ],
    ["an unknown performative", frame("accepted"), "amqp:decode-error"],
    ["a field of the wrong type", frame("detach", { handle: "zero" }), "amqp:decode-error"],
    ["a missing field", frame("flow"), "amqp:invalid-field"],
    [
      "an unknown settle mode",
      frame("attach", attachFields(1, true, "q", { sndSettleMode: 3 })),
      "amqp:invalid-field",
    ],
    [
      "a reversed range",
      frame("disposition", { role: true, first: 2, last: 1, settled: true }),
      "amqp:invalid-field",
    ],
    ["a second open", OPEN, "amqp:illegal-state"],
    ["a second begin", frame("begin", WINDOWS), "amqp:illegal-state"],
    [
      "an attach without a session",
      frame("attach", attachFields(0, true, "q", { channel: 1 })),
      "amqp:illegal-state",
    ],
    ["a handle in use", frame("attach", attachFields(0, true, "q")), "amqp:session:handle-in-use"],
    ["a transfer from a receiver", frame("transfer", { handle: 0 }), "amqp:session:unattached-handle"],
  ])("%s", (_, bytes, condition) => {
    const engine = opened({ role: "receiver", queue: bodies(1) });
    engine.flow({ linkCredit: 1 });
    expect(engine.feed(bytes)).toMatchObject([{ kind: "close", error: { condition } }]);
    expect(engine.outcomes).toEqual([]);
  });

  test.each([[{ maxFrameSize: 511 }], [{ idleTimeOut: 1 }]])("an open with %j", (fields) => {
    const frames = new Engine().feed(AMQP_HEADER, frame("open", { containerId: "peer", ...fields }));
    expect(frames.slice(1)).toMatchObject([{ kind: "open" }, { error: { condition: "amqp:invalid-field" } }]);
  });

  test("attaches that would hold too much memory", () => {
    const engine = opened();
    const properties = symbolMap({ bulk: list(Array(200_000).fill(true)) });
    const [last] = [0, 1, 2]
      .map((handle) => engine.send("attach", attachFields(handle, true, "q", { properties })))
      .at(-1);
    expect(last).toMatchObject({ kind: "close", error: { condition: "amqp:resource-limit-exceeded" } });
  });
});

test("a link past the engine's limit closes the connection", () => {
  const engine = opened();
  for (let handle = 0; handle <= limits.linksMax; handle++) {
    expect(engine.connection.isClosed).toBe(false);
    engine.connection.receive(frame("attach", { name: "link", handle, role: true }));
  }
  expect(engine.closings).toEqual(["amqp:resource-limit-exceeded"]);
});

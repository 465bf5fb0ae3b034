import { once } from "node:events";
import { connect } from "node:net";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  STRANGER_BYTES,
  STRANGERS_BYTES_MAX,
  Strangers,
  strangerOf,
  vouchFor,
} from "../../src/auth/strangers.ts";
import { frame, WINDOWS } from "../amqp/frames.ts";
import { useServer } from "../amqp/raw-client.ts";

describe("connections without a credential", () => {
  const ROOM = STRANGERS_BYTES_MAX / STRANGER_BYTES;

  function arrivals(count, strangers = new Strangers(() => {})) {
    const streams = Array.from({ length: count }, () => new PassThrough());
    for (const stream of streams) strangers.watch(stream);
    return { strangers, streams };
  }
  const endedOf = (streams) => streams.flatMap((stream, at) => (stream.destroyed ? [at] : []));

  test("the oldest make room, but not one that has signed in or gone", async () => {
    const { strangers, streams } = arrivals(ROOM);
    vouchFor(streams[0]);
    streams[5].destroy();
    await nextTurn();
    arrivals(4, strangers);
    expect(endedOf(streams)).toEqual([1, 2, 5]);
  });

  test("one that sends or holds much goes before an older one", async () => {
    const { streams } = arrivals(3);
    streams[1].write(Buffer.alloc(STRANGERS_BYTES_MAX));
    await nextTurn();
    strangerOf(streams[2]).hold(STRANGERS_BYTES_MAX);
    expect(endedOf(streams)).toEqual([1, 2]);
  });

  test("one may send 10,000 frames, and one with a key any number", async () => {
    const { anonymous, root } = await useServer();
    const [stranger, signedIn] = [await anonymous(), await root()];
    const heartbeats = Buffer.from("0000000802000000".repeat(10_000), "hex");
    for (const client of [stranger, signedIn]) client.write(heartbeats);
    expect((await stranger.next("close")).error.description).toContain("10000 frames before its first token");
    await signedIn.sender("q");
  });

  test("an AMQP client is told why, and one with a key may hold as much", async () => {
    const { anonymous, root } = await useServer();
    const sessions = Array.from({ length: 4999 }, (_, at) => frame("begin", { ...WINDOWS, channel: at + 1 }));
    const clients = [await root()];
    while (clients.length < 15) clients.push(await anonymous());
    const bytes = Buffer.concat(sessions);
    const [signedIn, first, ...others] = clients;
    for (const client of clients) {
      // Reading 75,000 answers would take the test longer than the server.
      if (client !== signedIn && client !== first) client.socket.removeAllListeners("data");
    }
    for (const client of [signedIn, first]) {
      client.write(bytes);
      await client.roundTrip();
    }
    for (const client of others) client.write(bytes);
    expect((await first.next("close")).error).toMatchObject({
      condition: "com.microsoft:server-busy",
      description: expect.stringContaining("no credential"),
    });
    await signedIn.sender("q");
  });
});

test("past 32 pipelined requests, the rest are refused and not carried out", async () => {
  const { host, token } = await useServer();
  const socket = connect(host.sharedPorts[0], "127.0.0.1");
  onTestFinished(() => socket.destroy());
  await once(socket, "connect");
  const headers = `Host: localhost\r\nAuthorization: ${token("sb://localhost/")}\r\nContent-Length: 1`;
  socket.write(`POST /q/messages HTTP/1.1\r\n${headers}\r\n\r\nx`.repeat(40));

  const answers = await text(socket);
  expect(answers.match(/HTTP\/1.1 \d+/g)).toEqual([...Array(33).fill("HTTP/1.1 201"), "HTTP/1.1 503"]);
  expect(answers).toContain("At most 32 requests may wait");
  expect(JSON.stringify(host.defaultNamespace.broker.admin.find("q"))).toMatch(/"active\w*":33/);
});

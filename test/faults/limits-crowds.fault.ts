/** Connections that never sign in or never finish: each is ended in time, and many cannot crowd a client out. */

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Links, writeValue } from "../../src/host/cluster/links.ts";
import { silentLog } from "../../src/log.ts";
import { AMQP_HEADER, attachFields, frame, WINDOWS } from "../amqp/frames.ts";
import { http } from "../host/support.ts";
import { costsOf, count, MIB, useCappedServer } from "./limits/rig.ts";
import { figure, isShort, sized } from "./support/run.ts";

const PEAK_MIB_MAX = 512;
const OPEN = Buffer.concat([
  AMQP_HEADER,
  frame("open", { containerId: "stranger" }),
  frame("begin", WINDOWS),
]);
const SIGN_IN = "POST /tenant/oauth2/token HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n";
const UPGRADE =
  "GET /$servicebus/websocket HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
  "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: amqp\r\n\r\n";

const joined = (...parts) => Buffer.concat(parts.flat().map((part) => Buffer.from(part)));
const closed = (socket) => new Promise((resolve) => socket.once("close", resolve));

/** What each sends, and how many there are. */
const CROWDS = [
  ["unfinished headers of 120 KiB", 2000, () => joined("GET / HTTP/1.1\r\nLong: ", "a".repeat(120 * 1024))],
  ["silent connections", 6000, () => ""],
  ["AMQP connections with no token", 10_000, () => OPEN],
  [
    "strangers with 5,000 sessions",
    100,
    () =>
      joined(
        OPEN,
        count(4999, (at) => frame("begin", { ...WINDOWS, channel: at + 1 })),
      ),
  ],
  [
    "strangers with 12 MiB of attach frames",
    50,
    () =>
      joined(
        OPEN,
        count(60, (at) => frame("attach", attachFields(at, false, "$cbs", { name: "n".repeat(200_000) }))),
      ),
  ],
  [
    "unfinished WebSocket messages of 4 MiB",
    150,
    () => joined(UPGRADE, Buffer.from("82ff000000000040000000000000", "hex"), Buffer.alloc(4 * MIB - 1)),
  ],
  ["forms that come a byte at a time", 200, () => joined(SIGN_IN, "1\r\na\r\n".repeat(60_000))],
];

test.each(CROWDS.slice(0, sized(Infinity, 1)))("%s", async (name, size, content) => {
  const server = await useCappedServer();
  const bytes = content();
  const costs = await server.measure(async () => {
    const ends = [];
    for (let opened = 0; opened < sized(size, size / 2); opened++) {
      const socket = (await server.dial()).resume();
      ends.push(closed(socket));
      await new Promise((resolve) => socket.write(bytes, resolve));
    }
    await Promise.any(ends);
    // A newcomer gets in, while the crowd is still there.
    await (await server.signedIn()).sender("q");
    expect((await server.withKey("POST", "/q/messages", "text/plain", "x")).status).toBe(201);
  });
  figure("limits", `${sized(size, size / 2)} ${name}: ${costsOf(costs)}`);
  expect(server.log.join()).toMatch(/Dropped (the oldest unfinished|a connection that had shown no)/);
  expect(costs.peakMib).toBeLessThan(PEAK_MIB_MAX);
});

test.skipIf(isShort)("the HTTP connection past 16,384 is refused, and AMQP is not", async () => {
  const server = await useCappedServer();
  const queues = count(4, (at) => `polled-${at}`);
  for (const name of queues) await server.admin.createQueue(name);
  async function poll(at) {
    const head = `POST /${queues[at % queues.length]}/messages/head?timeout=300 HTTP/1.1`;
    (await server.dial()).write(`${head}\r\nHost: localhost\r\nAuthorization: ${server.token}\r\n\r\n`);
  }
  let heldCount = 0;
  const costs = await server.measure(async () => {
    let answer = { status: 200 };
    while (answer.status === 200 && heldCount < 17_000) {
      heldCount += (await Promise.all(count(200, poll))).length;
      answer = await http(server.port, "GET", "/health");
    }
    await server.signedIn();
    return answer;
  });
  figure("limits", `${heldCount} long polls: ${costsOf(costs)}`);
  expect(JSON.stringify(costs.result.body)).toContain("limit of 16384 HTTP connections");
  expect(heldCount).toBeGreaterThanOrEqual(16_384);
});

// In this process, so that it needs no database.
test.skipIf(isShort)(
  "5,000 silent connections to the peer port keep no node out, and are all ended",
  async () => {
    const node = { nodeId: "a", key: randomBytes(32), log: silentLog };
    const links = new Links(node, async (greeting, socket) => writeValue(socket, greeting));
    onTestFinished(() => links.close());
    const port = await links.listen("127.0.0.1", 0);
    const ends = [];
    while (ends.length < 5000) {
      const sockets = count(100, () =>
        connect(port, "127.0.0.1")
          .on("error", () => {})
          .resume(),
      );
      ends.push(...sockets.map(closed));
      await Promise.all(sockets.map((socket) => once(socket, "connect")));
    }
    expect((await links.dial({ id: "a", address: `127.0.0.1:${port}` }, "hello", 5000)).answer).toBe("hello");
    await Promise.all(ends);
  },
);

test.skipIf(isShort)("a connection that only trickles is ended on time", async () => {
  const server = await useCappedServer();
  const send = `POST /q/messages HTTP/1.1\r\nHost: localhost\r\nAuthorization: ${server.token}\r\nContent-Length: 1000\r\n\r\n`;
  const trickles = [
    ["a TLS handshake", Buffer.from("1603013000", "hex"), "a", 15],
    ["AMQP with no token", OPEN, Buffer.from("0000000802000000", "hex"), 20],
    ["headers", "GET / HTTP/1.1\r\nLong: ", "a", 30],
    ["a body", send, "a", 120],
  ];
  await Promise.all(
    trickles.map(async ([name, start, drop, limitSeconds]) => {
      const socket = (await server.dial()).resume();
      const startMs = performance.now();
      socket.write(start);
      const dripping = setInterval(() => socket.write(drop), 1000);
      await closed(socket);
      clearInterval(dripping);
      const seconds = Math.round((performance.now() - startMs) / 1000);
      figure("limits", `${name}, a drop each second: ended after ${seconds} s`);
      expect(seconds - limitSeconds, name).toSatisfy((late) => late >= 0 && late <= 8);
    }),
  );
});

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer } from "node:net";
import { Duplex } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { connect as connectTls } from "node:tls";
import { onTestFinished, vi } from "vitest";
import { openCertificates } from "../../src/auth/certificates/certificates.ts";
import { Handshakes } from "../../src/host/transport/handshakes.ts";
import { listen } from "../../src/host/transport/listen.ts";
import { requestPeer } from "../../src/host/transport/requests.ts";
import { TrustedProxies } from "../../src/host/transport/trusted-proxies.ts";
import { acceptAmqpWebSocket, isAmqpWebSocket, refuseUpgrade } from "../../src/host/transport/websocket.ts";
import { ManualClock } from "../../src/time/manual-clock.ts";
import { recordingLog, serve, temporaryFolder } from "../auth/support.ts";

export const AMQP_HEADER = Buffer.from("AMQP\x03\x01\x00\x00");

/**
 * A port whose AMQP side echoes, and whose HTTP side answers with the request's peer.
 * With `from`, loopback connections appear to come from that address.
 */
export async function startPort({ from, proxies, allowedOrigins, echoes = true, files, ...options } = {}) {
  const [clock, log] = [new ManualClock(Date.now()), recordingLog()];
  const certificates = await openCertificates({ folder: temporaryFolder(), files, realClock: clock, log });
  const accepted = [];
  const onAmqp = (stream, peer) => {
    accepted.push({ stream, peer });
    onTestFinished(() => void stream.destroy());
    if (echoes) stream.pipe(stream);
  };
  const http = createHttpServer((request, response) => response.end(JSON.stringify(requestPeer(request))));
  http.on("upgrade", async (request, socket, head) => {
    if (!isAmqpWebSocket(request)) return refuseUpgrade(socket, 404, new Error("Not here."));
    const stream = await acceptAmqpWebSocket({ request, socket, head }, allowedOrigins);
    if (stream) onAmqp(stream, requestPeer(request));
  });
  const onHttp = (socket) => {
    http.emit("connection", socket);
    socket.resume();
  };

  const trustedProxies = new TrustedProxies(proxies);
  const settings = { certificates, trustedProxies, realClock: clock, log, onAmqp, onHttp, ...options };
  const listener = from ? await listenAs(from, settings) : await listen({ port: 0, ...settings });
  onTestFinished(() => listener.close());
  return { listener, port: listener.port, clock, log, accepted, ca: readFileSync(certificates.caFile) };
}

async function listenAs(address, settings) {
  const handshakes = new Handshakes(settings);
  const server = createServer((socket) => {
    handshakes.accept(Object.defineProperty(socket, "remoteAddress", { value: address }));
  });
  return { port: await serve(server), close: () => handshakes.close() };
}

export async function dial(port, host = "127.0.0.1") {
  const socket = connect({ port, host, noDelay: true }).on("error", () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, "connect");
  return socket;
}

export async function secure(socket, ca, servername = "localhost") {
  const tls = connectTls({ socket, ca, servername }).on("error", () => {});
  await once(tls, "secureConnect");
  return tls;
}

/** Sends each of the first 300 bytes in a packet of its own, and lets the server read it. */
export function trickling(socket) {
  let bytesLeft = 300;
  const stream = new Duplex({
    read() {},
    async write(bytes, _, done) {
      let sent = 0;
      for (; sent < bytes.length && bytesLeft > 0; sent++, bytesLeft--) {
        socket.write(bytes.subarray(sent, sent + 1));
        await setImmediate();
        await setImmediate();
      }
      socket.write(bytes.subarray(sent));
      done();
    },
  });
  socket.on("data", (bytes) => stream.push(bytes)).on("end", () => stream.push(null));
  return stream;
}

export function readBytes(stream, count) {
  return new Promise((resolve) => {
    let bytes = Buffer.alloc(0);
    const onData = (chunk) => {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length < count) return;
      stream.off("data", onData);
      resolve(bytes);
    };
    stream.on("data", onData);
  });
}

export function echoed(stream, bytes = AMQP_HEADER) {
  stream.write(bytes);
  return readBytes(stream, bytes.length);
}

/** All that arrives until the other end closes or resets the connection. */
export function remainder(stream) {
  const chunks = [];
  return new Promise((resolve) => {
    const finish = () => resolve(Buffer.concat(chunks));
    stream.on("data", (chunk) => chunks.push(chunk));
    stream.on("end", finish).on("close", finish);
  });
}

export async function askForPeer(stream, headers = {}) {
  const fields = Object.entries({ host: "localhost", connection: "close", ...headers });
  stream.write(`POST / HTTP/1.1\r\n${fields.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n`);
  const [, body] = String(await remainder(stream)).split("\r\n\r\n");
  return JSON.parse(body);
}

export const until = (condition) => vi.waitUntil(condition, { interval: 2, timeout: 10_000 });

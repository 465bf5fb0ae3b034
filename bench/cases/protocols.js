/** The broker's CPU time for one message over WebSocket and REST, whose clients cannot fill its core. */

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { pipeline } from "node:stream";
import { createWebSocketStream, WebSocket } from "ws";
import { contender } from "../harness/contenders.js";
import { queue, several } from "../harness/entities.js";
import { figure, reading } from "../harness/figures.js";
import { keyClient, repeating } from "../harness/http-client.js";

const CALLERS = 32;

/** Carries the load generator's connections inside WebSockets. */
async function startBridge({ login }) {
  const bridge = createServer({ noDelay: true }, (socket) => {
    const webSocket = new WebSocket(`ws://127.0.0.1:${login.port}/$servicebus/websocket`, "amqp");
    pipeline(socket, createWebSocketStream(webSocket), socket, () => {});
  });
  await once(bridge.listen(0, "127.0.0.1"), "listening");
  return bridge;
}

function overRest(busway, name, size) {
  const call = keyClient(busway);
  const body = randomBytes(size);
  async function sendAndReceive() {
    await call("POST", "rest/messages", { body });
    const received = await call("POST", "rest/messages/head");
    assert(received.body.equals(body), "A message was damaged.");
    await call("DELETE", received.headers.location);
  }
  return repeating(name, busway, sendAndReceive, { callerCount: CALLERS });
}

function restBatches(busway, name) {
  const call = keyClient(busway);
  const body = JSON.stringify(several(100, () => ({ Body: "m".repeat(700) })));
  const send = () =>
    call("POST", "sink/messages", { body, contentType: "application/vnd.microsoft.servicebus.json" });
  return repeating(name, busway, send, { callerCount: 4, weight: 100 });
}

function cpuOf({ runs }, of) {
  return reading(
    runs.map(({ brokerCpuMs, sent }) => (brokerCpuMs * 1000) / sent),
    of,
  );
}

export const protocols = {
  name: "protocols",
  summary: "The broker's CPU time for a message over WebSocket and REST, against plain AMQP",
  table: "CPU time for a message, by protocol",
  async run(bench) {
    const busway = await bench.startBusway({ queues: ["amqp", "rest", "sink"].map((name) => queue(name)) });
    const bridge = await startBridge(busway);
    const amqp = (name, options) => contender(name, busway, { target: "amqp", ...options });
    const waiting = { connections: CALLERS, window: 1 };
    const pairs = [
      [amqp("WebSocket, 700 B", { size: 700, port: bridge.address().port }), { size: 700 }],
      [amqp("WebSocket, 200 KB", { size: 200_000, port: bridge.address().port }), { size: 200_000 }],
      [overRest(busway, "REST, 700 B, 32 callers", 700), { size: 700, ...waiting }],
      [overRest(busway, "REST, 200 KB, 32 callers", 200_000), { size: 200_000, ...waiting }],
      [
        restBatches(busway, "REST, 700 B, only sent, in batches of 100"),
        { size: 700, mode: "send", target: "sink" },
      ],
    ];
    const figures = [];
    try {
      for (const [other, options] of pairs) {
        const [measured, plain] = await bench.takeTurns([other, amqp("AMQP", options)]);
        figures.push(
          figure({
            label: other.name,
            unit: "µs",
            measured: cpuOf(measured),
            reference: cpuOf(plain, "AMQP"),
          }),
        );
      }
    } finally {
      bridge.close();
    }
    return figures;
  },
};

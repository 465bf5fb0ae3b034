/** Ways from a sender to a service: direct, through a `ws` proxy, or through Relay. `join()` gives both ends. */

import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import hycoWs from "hyco-ws";
import { WebSocket, WebSocketServer } from "ws";
import { CHECKOUT } from "./machine.js";

async function dial(url, headers) {
  const socket = new WebSocket(url, { headers, perMessageDeflate: false });
  await once(socket, "open");
  // Its end is no fault: a case stops its servers when it has measured.
  return socket.on("error", () => {});
}

async function joinToService(urlOf) {
  const service = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(service, "listening");
  const [sender, [receiver]] = await Promise.all([
    dial(urlOf(service.address().port)),
    once(service, "connection"),
  ]);
  service.close();
  return { sender, receiver: receiver.on("error", () => {}) };
}

export const directRoute = { name: "direct", join: () => joinToService((port) => `ws://127.0.0.1:${port}`) };

export async function proxyRoute(bench) {
  const name = "ws proxy";
  const proxy = await bench.launch({
    name,
    command: [process.execPath, join(CHECKOUT, "bench/harness/ws-proxy.js")],
  });
  const [proxyPort] = await proxy.started(once(createInterface(proxy.stdout), "line"));
  return { name, process: proxy, join: () => joinToService((port) => `ws://127.0.0.1:${proxyPort}/${port}`) };
}

export async function relayRoute(bench, fields = {}) {
  const busway = await bench.startBusway();
  const { login } = await busway.createNamespace({
    name: "bridge",
    hybridConnections: [{ name: "hc" }],
    ...fields,
  });
  const url = `ws://127.0.0.1:${login.port}/$hc/hc`;
  const headers = { ServiceBusAuthorization: hycoWs.createRelayToken(url, login.user, login.password) };
  const listener = await dial(`${url}?sb-hc-action=listen`, headers);
  const receivers = new Map();
  listener.on("message", (text) => {
    const { id, address } = JSON.parse(text).accept;
    receivers.set(id, dial(address));
  });

  let lastId = 0;
  async function joinPair() {
    const id = String(++lastId);
    const sender = await dial(`${url}?sb-hc-action=connect&sb-hc-id=${id}`, headers);
    return { sender, receiver: await receivers.get(id) };
  }
  return { name: "Busway", process: busway.process, join: joinPair };
}

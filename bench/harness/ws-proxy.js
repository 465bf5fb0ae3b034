/** The plain `ws` proxy that Relay is compared with. It joins each client to the port that its path names. */

import { WebSocket, WebSocketServer } from "ws";

const BACKLOG_BYTES_MAX = 1024 * 1024;

function forward(from, to) {
  const resume = () => from.isPaused && to.bufferedAmount < BACKLOG_BYTES_MAX && from.resume();
  from.on("message", (data, binary) => {
    to.send(data, { binary }, resume);
    if (to.bufferedAmount >= BACKLOG_BYTES_MAX) from.pause();
  });
  from.on("close", () => to.terminate());
  from.on("error", () => {});
}

const server = new WebSocketServer({ host: "127.0.0.1", port: 0 }, () => console.log(server.address().port));
server.on("connection", (client, { url }) => {
  const service = new WebSocket(`ws://127.0.0.1:${Number(url.slice(1))}`, { perMessageDeflate: false });
  client.pause();
  forward(client, service);
  forward(service, client);
  service.on("open", () => client.resume());
});

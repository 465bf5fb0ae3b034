import { once } from "node:events";
import { setImmediate } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { createWebSocketStream, WebSocket } from "ws";
import { WEBSOCKET_MESSAGE_BYTES_MAX } from "../../src/host/transport/websocket.ts";
import { AMQP_HEADER, echoed, readBytes, startPort, until } from "./support.ts";

async function openWebSocket(
  { port, ca },
  { scheme = "ws", path = "$servicebus/websocket", offers = ["amqp"], origin } = {},
) {
  const client = new WebSocket(`${scheme}://localhost:${port}/${path}`, offers, { ca, origin });
  onTestFinished(() => client.terminate());
  await once(client, "open");
  return client.on("error", () => {});
}

test.each([
  [{ path: "$servicebus/websocket/", offers: ["amqp"] }, "amqp"],
  [{ scheme: "wss", offers: ["AMQPWSB10"] }, "AMQPWSB10"],
  [{ path: "%24servicebus/websocket?x=1", offers: ["mqtt", "AMQPWSB10"] }, "AMQPWSB10"],
])("%j carries the byte stream as %s", async (options, subprotocol) => {
  const client = await openWebSocket(await startPort(), options);
  const stream = createWebSocketStream(client);
  stream.write(AMQP_HEADER.subarray(0, 3));
  stream.write(AMQP_HEADER.subarray(3));
  expect([client.protocol, await readBytes(stream, AMQP_HEADER.length)]).toEqual([subprotocol, AMQP_HEADER]);
});

describe("an upgrade", () => {
  test("may name a whole URL, as the Java SDK's does", async () => {
    const { port } = await startPort();
    const finishRequest = (request) => {
      request.path = "https://localhost/$servicebus/websocket";
      request.end();
    };
    const client = new WebSocket(`ws://localhost:${port}`, ["AMQPWSB10"], { finishRequest });
    onTestFinished(() => client.terminate());
    await once(client, "open");
    expect(await echoed(createWebSocketStream(client))).toEqual(AMQP_HEADER);
  });

  test.each([
    [{}, { offers: ["mqtt"] }, 400],
    [{}, { path: "$servicebus/websockets" }, 404],
    [{}, { origin: "https://other.example" }, 403],
    [{}, { origin: "http://localhost:1" }, 403],
    [{}, { origin: "null" }, 403],
    [{ allowedOrigins: ["https://app.example"] }, { origin: "http://app.example" }, 403],
    [{ from: "192.0.2.9" }, {}, 403],
  ])("to a port with %j, asking %j, is refused with %i", async (settings, options, status) => {
    await expect(openWebSocket(await startPort(settings), options)).rejects.toThrow(`response: ${status}`);
  });

  test("is taken from the server's own origin, an allowed one, and off loopback with TLS", async () => {
    const server = await startPort({ from: "192.0.2.9", allowedOrigins: ["https://App.example/"] });
    for (const origin of [`http://localhost:${server.port}`, "https://app.example"]) {
      const client = await openWebSocket(server, { scheme: "wss", origin });
      expect(await echoed(createWebSocketStream(client))).toEqual(AMQP_HEADER);
    }
  });
});

describe("closing", () => {
  test.each([
    [
      "an oversized message",
      (client) => client.send(Buffer.alloc(WEBSOCKET_MESSAGE_BYTES_MAX + 1)),
      [1009, 1006],
    ],
    ["a text message", (client) => client.send("AMQP"), [1003]],
    ["the client's close", (client) => client.close(1000), [1000]],
    ["a dropped connection", (client) => client.terminate(), [1006]],
    ["the end of the stream", (_, stream) => stream.end(), [1005]],
  ])("%s closes both ends", async (_, act, codes) => {
    const server = await startPort({ echoes: false });
    const client = await openWebSocket(server);
    const { stream } = server.accepted[0];
    const received = [];
    const streamClosed = new Promise((resolve) =>
      stream.on("data", (bytes) => received.push(bytes)).on("close", resolve),
    );
    const clientClosed = new Promise((resolve) => client.on("close", resolve));
    act(client, stream);
    expect(codes).toContain(await clientClosed);
    await streamClosed;
    expect(received).toEqual([]);
  });

  test("a ping is answered", async () => {
    const client = await openWebSocket(await startPort());
    client.ping("there?");
    expect(String(await once(client, "pong"))).toBe("there?");
  });
});

describe("back-pressure", () => {
  const CHUNK = Buffer.alloc(256 * 1024);
  const BYTES_MAX = 64 * 1024 * 1024;

  /** Writes until the other end has taken nothing for many turns of the event loop. */
  async function writeUntilStalled(stream) {
    let writtenBytes = 0;
    for (let idleTurns = 0; idleTurns < 200 && writtenBytes < BYTES_MAX; idleTurns++) {
      await setImmediate();
      if (stream.writableNeedDrain) continue;
      stream.write(CHUNK);
      writtenBytes += CHUNK.length;
      idleTurns = 0;
    }
    return writtenBytes;
  }

  test.each(["client", "server"])("stalls the %s while the other end does not read", async (writer) => {
    const server = await startPort({ echoes: false });
    const ends = [createWebSocketStream(await openWebSocket(server)), server.accepted[0].stream];
    const [source, sink] = writer === "client" ? ends : ends.toReversed();
    const writtenBytes = await writeUntilStalled(source);
    expect(writtenBytes).toBeLessThan(BYTES_MAX);
    let readBytes = 0;
    sink.on("data", (bytes) => {
      readBytes += bytes.length;
    });
    await until(() => readBytes === writtenBytes);
  });
});

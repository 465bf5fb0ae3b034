import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { createWebSocketStream, WebSocket } from "ws";
import { array, int, symbol, uint } from "../../src/amqp/values.ts";
import { SASL_HEADER } from "../amqp/frames.ts";
import { RawClient, START_MS } from "../amqp/raw-client.ts";
import { bodyOf, DotnetClient, FRAME_BYTES, IDLE_TIMEOUT_MS, text, useDotnet } from "./client.ts";

const IDLE_TIMEOUT_MS_MIN = 5000;

test("the mechanisms are an array of symbols, with the only one that .NET knows", async () => {
  const raw = await (await useDotnet()).dial();
  raw.write(SASL_HEADER);
  const { typed } = await raw.next("saslMechanisms");
  expect(typed.mechanisms).toEqual(array("symbol", expect.arrayContaining([symbol("MSSBCBS")])));
});

test("the open has a frame size, and an idle timeout that is not so short that .NET aborts", async () => {
  const { typed } = (await useDotnet()).dotnet.opened;
  expect(typed).toMatchObject({
    maxFrameSize: uint(expect.any(Number)),
    idleTimeOut: uint(expect.any(Number)),
  });
  expect(typed.maxFrameSize.value).toBeGreaterThanOrEqual(FRAME_BYTES);
  expect(typed.idleTimeOut.value).toBeGreaterThanOrEqual(IDLE_TIMEOUT_MS_MIN);
});

test("an empty frame comes before the client's idle timeout", async () => {
  const { dotnet, realClock } = await useDotnet();
  await dotnet.sender("q");
  const heard = once(dotnet.raw.socket, "data");
  await realClock.advance(IDLE_TIMEOUT_MS - 1);
  expect((await heard)[0].toString("hex", 0, 8)).toBe("0000000802000000");
});

test("a WebSocket has a trailing slash and the subprotocol amqp", async () => {
  const { host, token } = await useDotnet();
  const socket = new WebSocket(`ws://127.0.0.1:${host.sharedPorts[0]}/$servicebus/websocket/`, "amqp");
  onTestFinished(() => socket.terminate());
  await once(socket, "open");
  const dotnet = new DotnetClient(new RawClient(createWebSocketStream(socket)), token("amqp://localhost"));
  await dotnet.open();
  await dotnet.send(await dotnet.sender("q"), text("tunnelled"));
  expect((await dotnet.receive(await dotnet.receiver("q"))).map(bodyOf)).toEqual(["tunnelled"]);
});

test.each(["amqps://localhost", "amqps://localhost/q", "sb://localhost/"])(
  "a token signed for %s serves an entity and its management node",
  async (resource) => {
    const { connect, token } = await useDotnet();
    const dotnet = await connect(token(resource));
    for (const path of ["q", "q/$management"]) {
      expect(await dotnet.putToken(path)).toMatchObject({ "status-code": int(202) });
    }
    expect((await dotnet.send(await dotnet.sender("q"), text("signed"))).state.kind).toBe("accepted");
  },
);

test.each([
  ["has expired", (token) => token("amqp://localhost", { expiresAtMs: START_MS - 3_600_000 })],
  ["is for another entity", (token) => token("amqp://localhost/other")],
  ["is malformed", () => "SharedAccessSignature sr="],
])("a token that %s gets 401, and never a status that is retried", async (_fault, make) => {
  const { dotnet, token } = await useDotnet();
  expect(await dotnet.putToken("q", make(token))).toMatchObject({
    "status-code": int(401),
    "status-description": expect.any(String),
  });
});

test("a link whose token runs out is closed as unauthorized", async () => {
  const { connect, token, realClock } = await useDotnet();
  const dotnet = await connect(token("amqp://localhost", { expiresAtMs: START_MS + 10_000 }));
  const { attach } = await dotnet.sender("q");
  await realClock.advance(15_000);
  const { error } = await dotnet.raw.next("detach", { handle: attach.handle, closed: true });
  expect(error.typed.condition).toEqual(symbol("amqp:unauthorized-access"));
});

test("a stop closes the connection with a condition that is retried", async () => {
  const { dotnet, host } = await useDotnet();
  await dotnet.sender("q");
  const [{ error }] = await Promise.all([dotnet.raw.next("close"), host.close()]);
  expect(error.typed.condition).toEqual(symbol("amqp:connection:forced"));
});

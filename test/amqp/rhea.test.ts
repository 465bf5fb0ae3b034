import { once } from "node:events";
import { createServer } from "node:net";
import rhea from "rhea";
import { expect, onTestFinished, test } from "vitest";
import { Engine, patterned } from "./scripted-peer.ts";

async function useRhea(options) {
  const server = createServer({ noDelay: true }, (socket) => {
    const flush = () => {
      for (const chunk of engine.connection.takeOutput()) socket.write(chunk);
      if (engine.connection.isClosed) socket.end();
      else engine.connection.setWritable(true);
    };
    onOutput = () => process.nextTick(flush);
    socket.on("data", (chunk) => engine.connection.receive(chunk));
    socket.on("error", () => socket.destroy());
    onTestFinished(() => void socket.destroy());
  });
  let onOutput = () => {};
  const engine = new Engine(() => onOutput());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const container = rhea.create_container().on("disconnected", () => {});
  const connection = container.connect({
    host: "127.0.0.1",
    port: server.address().port,
    reconnect: false,
    ...options,
  });
  await once(connection, "connection_open");
  return { engine, connection };
}

test.each([
  ["no SASL", {}],
  ["ANONYMOUS and small frames", { username: "anyone", max_frame_size: 512 }],
  ["PLAIN", { username: "user", password: "right" }],
])("rhea sends, receives, drains and closes, with %s", async (_, options) => {
  const { engine, connection } = await useRhea(options);
  const sent = [10, 600, 300_000, ...Array(20).fill(1)].map((size) => patterned(size).toString());
  const sender = connection.open_sender("q");
  await once(sender, "sendable");
  for (const body of sent) {
    sender.send({ body });
    await once(sender, "accepted");
  }

  engine.queue.push(...engine.received.map(({ body }) => body).reverse());
  const receiver = connection.open_receiver({ source: "q", credit_window: 0 });
  const received = [];
  receiver.on("message", ({ message }) => received.push(message.body));
  receiver.add_credit(100);
  receiver.drain_credit();
  await once(receiver, "receiver_drained");
  expect(received).toEqual(sent);

  const refused = connection.open_sender("missing");
  await once(refused, "sender_error");
  expect(refused.error.condition).toBe("amqp:not-found");
  expect(engine.outcomes).toEqual(sent.map((_, id) => [id, "accepted"]));

  connection.close();
  await once(connection, "connection_close");
  expect(engine.closings).toEqual([undefined]);
});

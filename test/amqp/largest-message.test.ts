import { expect, test } from "vitest";
import { encodeMessage, frame } from "./frames.ts";
import { useServer } from "./raw-client.ts";
import { patterned } from "./scripted-peer.ts";

const LARGEST_BYTES = 100 * 1024 * 1024;
const PIECE_BYTES = 250_000;

test("Premium takes a message of 100 MB and gives it back whole, but not one byte more", async () => {
  const { root } = await useServer({ queues: [{ name: "q", maxMessageSizeInKilobytes: 102_400 }] });
  const client = await root();
  const { handle } = await client.sender("q");
  function send(deliveryId, bytes) {
    for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
      const payload = bytes.subarray(start, start + PIECE_BYTES);
      const more = start + PIECE_BYTES < bytes.length;
      client.socket.write(frame("transfer", { handle, deliveryId, more, payload }));
    }
    return client.next("disposition", { first: deliveryId });
  }

  const sectionBytes = encodeMessage({ data: Buffer.alloc(256) }).length - 256;
  const body = patterned(LARGEST_BYTES - sectionBytes);
  const largest = encodeMessage({ data: body });
  expect((await send(0, largest)).state.kind).toBe("accepted");
  const { state } = await send(1, Buffer.concat([largest, Buffer.alloc(1)]));
  expect(state.error.condition).toBe("amqp:link:message-size-exceeded");

  const { message } = await client.receive(await client.receiver("q"));
  expect(body.equals(message.data)).toBe(true);
});

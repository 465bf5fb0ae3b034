/** Connections share buffers that are used again, so no client's bytes may turn up in another's message. */

import { createCipheriv, createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import rhea from "rhea";
import { expect, test } from "vitest";
import { createWebSocketStream, WebSocket } from "ws";
import { tokenOfTag } from "../../src/message/lock-token.ts";
import { useBusway } from "../support/busway.ts";
import { useAmqp } from "./amqp-client.ts";
import { eventually, range } from "./support.ts";

const SEED = process.env.SEED ?? "1";
const LARGEST_BYTES = 2_000_000;
const SMALLEST_BYTES = 100;
/** Each side of the sizes at which output is copied, a frame takes a spare buffer, and a message spans frames. */
const SIZE_BANDS = [SMALLEST_BYTES, 2000, 8000, 16_000, 40_000, 100_000, 300_000];
const MESSAGES_PER_SENDER = 18;
const BATCH_LENGTH = 3;
const WAYS = ["single", "batch", "transaction", "via", "deduplicated", "topic"];

const noise = createCipheriv("aes-256-ctr", digestOf(SEED), Buffer.alloc(16)).update(
  Buffer.alloc(2 * LARGEST_BYTES),
);

function digestOf(text) {
  return createHash("sha256").update(text).digest();
}

/** Everything in a message follows from its id, so whoever receives it can check it. */
function contentOf(id) {
  const digest = digestOf(`${SEED} ${id}`);
  const position = Number(id.split(" ").at(-1));
  const [low, high] = SIZE_BANDS.slice(position % (SIZE_BANDS.length - 1));
  const size =
    position === MESSAGES_PER_SENDER ? LARGEST_BYTES : low + (digest.readUInt32BE() % (high - low));
  const start = digest.readUInt32BE(4) % LARGEST_BYTES;
  return { body: noise.subarray(start, start + size), mark: digest };
}

function messageOf(id) {
  const { body, mark } = contentOf(id);
  return {
    message_id: id,
    delivery_annotations: { "x-mark": mark },
    message_annotations: { "x-mark": mark },
    application_properties: { mark },
    body: rhea.message.data_section(body),
  };
}

function faultsOf({ message, delivery }, way) {
  const { body, mark } = contentOf(message.message_id);
  const { delivery_annotations, message_annotations, application_properties } = message;
  const lockToken = delivery_annotations["x-opt-lock-token"];
  const checks = {
    body: body.equals(message.body.content),
    annotations: mark.equals(message_annotations["x-mark"]) && mark.equals(delivery_annotations["x-mark"]),
    property: mark.equals(application_properties.mark),
    action: way !== "topic" || mark.equals(application_properties.copied),
    tag: !lockToken || rhea.uuid_to_string(lockToken) === tokenOfTag(delivery.tag),
  };
  return Object.keys(checks).filter((name) => !checks[name]);
}

/** rhea's own wrapper cannot be paused. */
function webSocketDetails(port, ca) {
  function connect(_port, _host, _options, onOpen) {
    const webSocket = new WebSocket(`wss://localhost:${port}/$servicebus/websocket`, ["amqp"], { ca });
    return createWebSocketStream(webSocket.on("open", onOpen));
  }
  return () => ({ connect });
}

function transportsOf(bus) {
  const ca = readFileSync(bus.caFile);
  return {
    plain: {},
    tls: { transport: "tls", ca },
    webSocket: { connection_details: webSocketDetails(bus.port, ca) },
    narrowWindow: { max_frame_size: 16_384, session_buffer_size: { incoming: 8 } },
  };
}

function idsOf(transport, way) {
  const hasLargest = way !== "batch" && way !== "via" && transport !== "narrowWindow";
  return range(MESSAGES_PER_SENDER + Number(hasLargest)).map((at) => `${transport} ${way} ${at}`);
}

async function sendAll(amqp, way, messages) {
  if (way === "via") {
    const sender = await amqp.sender("single", { "com.microsoft:transfer-destination-address": way });
    return Promise.all(messages.map((message) => sender.send(message)));
  }
  const sender = await amqp.sender(way);
  if (way === "batch") {
    const starts = range(messages.length / BATCH_LENGTH).map((at) => at * BATCH_LENGTH);
    return Promise.all(starts.map((start) => sender.sendBatch(messages.slice(start, start + BATCH_LENGTH))));
  }
  if (way !== "transaction") return Promise.all(messages.map((message) => sender.send(message)));
  const { begin, commit } = await amqp.coordinator();
  const transactionId = await begin();
  await Promise.all(messages.map((message) => sender.send(message, transactionId)));
  return commit(transactionId);
}

test("every byte arrives, by every way in and over every transport at once", async () => {
  const large = { maxMessageSizeInKilobytes: 4096 };
  const queues = WAYS.filter((way) => way !== "topic").map((name) => ({
    name,
    requiresDuplicateDetection: name === "deduplicated",
    ...large,
  }));
  const subscriptions = [{ name: "s", rules: [{ name: "copy", action: "SET copied = mark" }] }];
  const busway = await useBusway({ queues, topics: [{ name: "topic", subscriptions, ...large }] });
  const transports = Object.entries(transportsOf(busway.bus));
  const connectAll = () => Promise.all(transports.map(([, options]) => useAmqp(busway, options)));
  const [senders, receivers] = await Promise.all([connectAll(), connectAll()]);
  const sentIds = transports.flatMap(([name]) => WAYS.flatMap((way) => idsOf(name, way)));

  const arrivals = [];
  const receive = async (amqp, way, isDeleting) => {
    const address = way === "topic" ? "topic/subscriptions/s" : way;
    const mode = { autoaccept: true, rcv_settle_mode: 0, snd_settle_mode: isDeleting ? 1 : 0 };
    const { link } = await amqp.receiver(address, mode);
    link.on("message", (arrival) => arrivals.push([arrival.message.message_id, faultsOf(arrival, way)]));
    link.add_credit(sentIds.length);
  };
  await Promise.all(
    receivers.flatMap((amqp, at) => WAYS.map((way, wayAt) => receive(amqp, way, (at + wayAt) % 2 === 0))),
  );

  // rhea opens its window again only when it has something else to say, and so not within a long message.
  for (const { connection } of receivers) connection.socket.on("data", () => connection._register());
  const sendsOf = ([name], at) =>
    WAYS.map((way) => sendAll(senders[at], way, idsOf(name, way).map(messageOf)));
  await Promise.all(transports.flatMap(sendsOf));
  await eventually(() => arrivals.length).toBe(sentIds.length);

  expect(Object.fromEntries(arrivals)).toEqual(Object.fromEntries(sentIds.map((id) => [id, []])));
});

test("what waits for a client that does not read is not written over by what others are sent", async () => {
  const names = ["plain", "tls", "webSocket", "reading"];
  const subscriptions = names.map((name) => ({ name }));
  const busway = await useBusway({ topics: [{ name: "topic", subscriptions }] });
  const transports = transportsOf(busway.bus);
  // More than the kernel holds for a socket, in messages small enough to be copied into shared buffers.
  const [rounds, perRound, size] = [40, 20, 7500];
  const bodyAt = (at) => noise.subarray(at * 16, at * 16 + size);

  async function listen(name) {
    const amqp = await useAmqp(busway, transports[name]);
    const { link } = await amqp.receiver(`topic/subscriptions/${name}`, {
      autoaccept: true,
      snd_settle_mode: 1,
    });
    const reader = { socket: amqp.connection.socket, count: 0, wrongCount: 0 };
    link.on("message", ({ message }) => {
      if (!bodyAt(reader.count++).equals(message.body.content)) reader.wrongCount++;
    });
    link.add_credit(rounds * perRound);
    if (name !== "reading") reader.socket.pause();
    return reader;
  }

  const readers = await Promise.all(names.map(listen));
  const sender = await (await useAmqp(busway)).sender("topic");
  for (const round of range(rounds)) {
    const bodies = range(perRound).map((at) => bodyAt(round * perRound + at));
    await sender.sendBatch(bodies.map((body) => ({ body: rhea.message.data_section(body) })));
  }
  for (const { socket } of readers) socket.resume();

  await eventually(() => readers.map(({ count }) => count)).toEqual(names.map(() => rounds * perRound));
  expect(readers.map(({ wrongCount }) => wrongCount)).toEqual([0, 0, 0, 0]);
});

/** 1 KiB messages a second through @azure/service-bus, which has one core to itself. */

import assert from "node:assert/strict";
import { randomBytes, randomUUID } from "node:crypto";
import { rateFigure } from "../harness/contenders.js";
import { queue, several } from "../harness/entities.js";

const QUEUE = "sdk";
const BODY = randomBytes(1024);
const RECEIVE_WAIT_MS = 10_000;

/** Sends a batch and, at the same time, receives and completes as many; again and again. */
async function sendAndReceive({ sender, receiver, batchSize }, runMs) {
  const awaited = new Set();

  async function send() {
    const messages = several(batchSize, () => ({ messageId: randomUUID(), body: BODY }));
    for (const { messageId } of messages) awaited.add(messageId);
    await sender.sendMessages(messages);
  }

  async function receive() {
    while (awaited.size > 0) {
      const messages = await receiver.receiveMessages(awaited.size, { maxWaitTimeInMs: RECEIVE_WAIT_MS });
      assert(messages.length > 0, `${awaited.size} messages were lost.`);
      for (const { messageId, body } of messages) {
        assert(awaited.delete(messageId), "A message was delivered twice.");
        assert(BODY.equals(body), "A message was damaged.");
      }
      await Promise.all(messages.map((message) => receiver.completeMessage(message)));
    }
  }

  const startMs = performance.now();
  const cpuBefore = process.cpuUsage();
  let count = 0;
  while (performance.now() - startMs < runMs) {
    await Promise.all([send(), receive()]);
    count += batchSize;
  }
  const seconds = (performance.now() - startMs) / 1000;
  const { user, system } = process.cpuUsage(cpuBefore);
  return { seconds, rate: count / seconds, cpuShare: (user + system) / 1e6 / seconds };
}

export const sdk = {
  name: "sdk",
  summary: "Messages a second through the JavaScript SDK",
  table: "Through the JavaScript SDK",
  async run(bench) {
    const busway = await bench.startBusway({ queues: [queue(QUEUE)] });
    const sender = busway.client.createSender(QUEUE);
    const receiver = busway.client.createReceiver(QUEUE, { maxAutoLockRenewalDurationInMs: 0 });
    const inBatchesOf = (name, batchSize) => ({
      name,
      broker: busway,
      measure: (runMs) => sendAndReceive({ sender, receiver, batchSize }, runMs),
    });
    const measured = await bench.takeTurns([inBatchesOf("in batches of 500", 500), inBatchesOf("singly", 1)]);
    return measured.map((contender) =>
      rateFigure({ label: `1 KiB messages sent, received and completed ${contender.name}`, contender }),
    );
  },
};

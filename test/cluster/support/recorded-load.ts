/** Official clients that send, receive and complete without pause, with every outcome in a ledger. */

import { expect } from "vitest";
import { adminOf, useClient } from "./cluster.ts";
import { Ledger } from "./ledger.ts";

export const QUEUE = "orders";
const BATCH_SIZE = 5;
/** If a connection ends while the SDK signs in, it waits a minute for the answer, whatever its options say. */
const RECOVERY_MS_MAX = 80_000;
/** The SDK's own retries, with a shorter pause and patience than its 30 and 60 seconds. */
const RETRIES = { retryOptions: { maxRetries: 30, retryDelayInMs: 250, timeoutInMs: 3_000 } };

/** A send that the SDK repeats is dropped as a duplicate, so any second copy is the cluster's fault. */
export function createQueue(node) {
  return adminOf(node).createQueue(QUEUE, { requiresDuplicateDetection: true, maxDeliveryCount: 1000 });
}

/** The SDK does not retry a waiting `receiveMessages` whose socket ends without a close, as when a node dies. */
function noneIfCut(error) {
  if (error.message.startsWith("Unknown error occurred on the AMQP connection")) return [];
  throw error;
}

/** One sender goes through each connection string, and the receiver through the first. */
export function startLoad(connectionStrings) {
  const ledger = new Ledger();
  const counts = { sent: connectionStrings.map(() => 0), completed: 0 };
  const failures = [];
  let isStopping = false;

  async function send(connectionString, index) {
    const sender = useClient(connectionString, RETRIES).createSender(QUEUE);
    while (!isStopping) {
      const ids = Array.from(
        { length: BATCH_SIZE },
        (_, offset) => `${index}-${counts.sent[index] + offset}`,
      );
      const messages = ids.map((messageId) => ({ messageId, body: messageId }));
      await ledger.record({ adds: ids }, () => sender.sendMessages(messages));
      counts.sent[index] += BATCH_SIZE;
    }
  }

  async function complete(receiver, message) {
    try {
      await ledger.record({ removes: [message.messageId] }, () => receiver.completeMessage(message));
      counts.completed++;
    } catch (error) {
      // A lock goes with its node, and the message comes again.
      if (error.code === "ERR_ASSERTION") throw error;
    }
  }

  async function receive() {
    const receiver = useClient(connectionStrings[0], RETRIES).createReceiver(QUEUE, {
      maxAutoLockRenewalDurationInMs: 0,
    });
    while (!isStopping) {
      const messages = await receiver.receiveMessages(BATCH_SIZE, { maxWaitTimeInMs: 200 }).catch(noneIfCut);
      for (const { messageId, body } of messages) {
        expect(body).toBe(messageId);
        ledger.seen(messageId);
      }
      await Promise.all(messages.map((message) => complete(receiver, message)));
    }
    await receiver.close();
  }

  const clients = [...connectionStrings.map(send), receive()].map((client) =>
    client.catch((error) => failures.push(error)),
  );

  return {
    /** Resolves once every client has done more than it could have had under way. */
    async advances() {
      const before = [...counts.sent, counts.completed];
      const gains = () => [...counts.sent, counts.completed].map((count, index) => count - before[index]);
      const laggards = () => gains().flatMap((gain, index) => (gain < 10 * BATCH_SIZE ? index : []));
      await expect
        .poll(() => (failures.length > 0 ? [] : laggards()), { timeout: RECOVERY_MS_MAX })
        .toEqual([]);
      expect(failures).toEqual([]);
    },

    /** Stops, and holds what is left in the queue against all that the clients were told. */
    async audit(node) {
      isStopping = true;
      await Promise.all(clients);
      expect(failures).toEqual([]);
      const peeker = useClient(node.connectionString).createReceiver(QUEUE);
      const left = [];
      for (
        let page = await peeker.peekMessages(250);
        page.length > 0;
        page = await peeker.peekMessages(250)
      ) {
        left.push(...page.map(({ messageId }) => messageId));
      }
      ledger.census(left);
      const { activeMessageCount } = await adminOf(node).getQueueRuntimeProperties(QUEUE);
      expect(activeMessageCount).toBe(left.length);
    },
  };
}

/** Queues with many sessions, scheduled messages, deferred messages or remembered ids. */

import assert from "node:assert/strict";
import { randomBytes, randomInt, randomUUID } from "node:crypto";
import { load } from "../harness/generator.js";
import { BODY_BYTES, growthCase, inBulk, newMessages, oneByOne, QUEUE } from "../harness/growth.js";
import { peekAll } from "../harness/peek.js";

const BODY = randomBytes(BODY_BYTES);
const DAY_S = 86_400;
const NO_RENEWAL = { maxAutoLockRenewalDurationInMs: 0 };

async function peekOne(receiver, fromSequenceNumber) {
  const [message] = await receiver.peekMessages(1, { fromSequenceNumber });
  return message;
}

/** A receiver, and the sequence numbers of the messages that are so many places behind the first. */
async function openAt(busway, places) {
  const receiver = busway.client.createReceiver(QUEUE, NO_RENEWAL);
  const { sequenceNumber: first } = await peekOne(receiver);
  return { receiver, first, sequenceNumbers: places.map((place) => first.add(place)) };
}

export const sessions = growthCase({
  name: "sessions",
  noun: "session",
  size: 100_000,
  queueProperties: { RequiresSession: true },
  async fill(busway, { count, picks }) {
    await load(busway, { ...newMessages(count), mode: "send", sessions: count });
    const sender = busway.client.createSender(QUEUE);

    // Replacing the message keeps the number of sessions constant.
    async function serve(session) {
      const [message] = await session.receiveMessages(1, { maxWaitTimeInMs: 10_000 });
      assert.equal(message?.sessionId, session.sessionId, "A session did not deliver its message.");
      await session.completeMessage(message);
      await session.close();
      await sender.sendMessages({ sessionId: session.sessionId, body: BODY });
    }

    const randomId = () => String(picks.pop()).padStart(16, "0");
    const acceptRandom = () => busway.client.acceptSession(QUEUE, randomId(), NO_RENEWAL);
    const acceptNext = () => busway.client.acceptNextSession(QUEUE, NO_RENEWAL);
    return {
      operations: {
        "Accept a random session, and replace its message": oneByOne(() => acceptRandom().then(serve)),
        "Accept the next session, and replace its message": oneByOne(() => acceptNext().then(serve)),
      },
    };
  },
});

export const scheduled = growthCase({
  name: "scheduled",
  noun: "scheduled message",
  size: 1_000_000,
  async fill(busway, { count, picks }) {
    await load(busway, { ...newMessages(count), mode: "send", scheduleS: DAY_S });
    const { receiver, sequenceNumbers } = await openAt(busway, picks);
    const [witness] = sequenceNumbers;
    const isThere = async () => (await peekOne(receiver, witness))?.sequenceNumber.equals(witness);
    assert(await isThere(), "A scheduled message is missing.");

    const sender = busway.client.createSender(QUEUE);
    const randomTime = () => new Date(Date.now() + randomInt(DAY_S * 1000, DAY_S * 2000));
    return {
      operations: {
        "Cancel a random message": oneByOne(() => sender.cancelScheduledMessages(sequenceNumbers.pop())),
        "Schedule for a random time": oneByOne(() => sender.scheduleMessages({ body: BODY }, randomTime())),
        "Schedule for a random time, in bulk": inBulk(busway, { scheduleS: DAY_S }),
      },
      verify: async () => assert(!(await isThere()), "A cancelled message is still there."),
    };
  },
});

export const deferred = growthCase({
  name: "deferred",
  noun: "deferred message",
  size: 1_000_000,
  async fill(busway, { count, picks }) {
    await load(busway, { ...newMessages(count), defer: 1 });
    const { receiver, sequenceNumbers } = await openAt(busway, picks);

    async function receiveAndComplete() {
      const sequenceNumber = sequenceNumbers.pop();
      const [message] = await receiver.receiveDeferredMessages(sequenceNumber);
      assert(message?.sequenceNumber.equals(sequenceNumber), "A deferred message is missing.");
      await receiver.completeMessage(message);
    }

    return { operations: { "Receive and complete a random deferred message": oneByOne(receiveAndComplete) } };
  },
});

export const duplicates = growthCase({
  name: "duplicates",
  noun: "remembered id",
  size: 1_000_000,
  queueProperties: { RequiresDuplicateDetection: true, DuplicateDetectionHistoryTimeWindow: "PT1H" },
  async fill(busway, { count, picks }) {
    await load(busway, { ...newMessages(count), mode: "send", ids: 1 });
    const { receiver, first, sequenceNumbers } = await openAt(busway, picks);
    const knownIds = [];
    for (const number of sequenceNumbers) knownIds.push((await peekOne(receiver, number)).messageId);

    const sender = busway.client.createSender(QUEUE);
    const send = (messageId) => sender.sendMessages({ messageId, body: BODY });
    let newCount = 0;
    const counting = (operation) => async (perRun) => {
      const run = await operation(perRun);
      newCount += run.sent ?? perRun;
      return run;
    };
    return {
      operations: {
        "Send a random duplicate": oneByOne(() => send(knownIds.pop())),
        "Send a new id": counting(oneByOne(() => send(randomUUID()))),
        "Send a new id, in bulk": counting(inBulk(busway, { ids: 1 })),
      },
      async verify() {
        const added = await peekAll(receiver, {
          fromSequenceNumber: first.add(count),
          expectedCount: newCount,
        });
        assert.equal(added.length, newCount, "A duplicate was kept, or a new message dropped.");
      },
    };
  },
});

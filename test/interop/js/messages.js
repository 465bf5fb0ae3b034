import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { bodies, numbered } from "./run.js";

const LARGE_BODY_BYTES = 2 * 1024 * 1024;
const HOUR_MS = 3_600_000;

export const messageScenarios = {
  async send(run) {
    const sent = {
      body: "héllo",
      messageId: "id",
      correlationId: "correlation",
      subject: "subject",
      contentType: "text/plain",
      to: "to",
      replyTo: "reply-to",
      replyToSessionId: "reply-session",
      timeToLive: HOUR_MS,
    };
    const { message } = await run.deliver({ ...sent });
    for (const [name, value] of Object.entries(sent)) assert.equal(message[name], value);
    assert.equal(message.expiresAtUtc - message.enqueuedTimeUtc, HOUR_MS);
  },

  async "send-batch"(run) {
    await run.sender().sendMessages(numbered(100));
    const messages = await run.consume(run.receiver(), 100);
    assert.deepEqual(
      messages.map(({ body, sequenceNumber }) => [body, sequenceNumber.toNumber()]),
      numbered(100).map(({ body }) => [body, body + 1]),
    );
  },

  async "send-properties"(run) {
    const applicationProperties = { text: "é", yes: true, none: null, int: -32, long: 2 ** 40, double: 1.5 };
    const time = new Date(1_700_000_000_123);
    await run.send({ body: "typed", applicationProperties: { ...applicationProperties, time } });
    const [message] = await run.receive(run.receiver({ skipConvertingDate: true }), 1);
    assert.deepEqual(message.applicationProperties, { ...applicationProperties, time });
  },

  async "send-large"(run) {
    const body = randomBytes(LARGE_BODY_BYTES);
    const { message } = await run.deliver({ body });
    assert.ok(body.equals(message.body));
  },

  complete: (run) => run.roundTrip(),

  async abandon(run) {
    const { receiver, message } = await run.deliver({ body: "again" });
    await receiver.abandonMessage(message, { attempt: 1 });
    const [again] = await run.receive(receiver, 1);
    assert.deepEqual([message.deliveryCount, again.deliveryCount], [0, 1]);
    assert.deepEqual(again.applicationProperties, { attempt: 1 });
  },

  async "dead-letter"(run) {
    const { receiver, message } = await run.deliver({ body: "bad" });
    await receiver.deadLetterMessage(message, { deadLetterReason: "why", deadLetterErrorDescription: "how" });
    const [letter] = await run.consume(run.receiver({ subQueueType: "deadLetter" }), 1);
    assert.deepEqual(
      [letter.body, letter.deadLetterReason, letter.deadLetterErrorDescription],
      ["bad", "why", "how"],
    );
    await run.expectEmpty();
  },

  async defer(run) {
    const { receiver, message } = await run.deliver({ body: "later" });
    await receiver.deferMessage(message);
    const [deferred] = await receiver.receiveDeferredMessages(message.sequenceNumber);
    assert.deepEqual([deferred.body, deferred.state], ["later", "deferred"]);
    await receiver.completeMessage(deferred);
    await run.expectEmpty();
  },

  async "renew-lock"(run) {
    const { receiver, message } = await run.deliver({ body: "slow" });
    const before = message.lockedUntilUtc;
    await sleep(20);
    assert.ok((await receiver.renewMessageLock(message)) > before);
    await receiver.completeMessage(message);
  },

  async peek(run) {
    await run.send(...numbered(3));
    const receiver = run.receiver();
    for (const page of [[0, 1], [2], []]) assert.deepEqual(bodies(await receiver.peekMessages(2)), page);
    for (const { deliveryCount } of await run.consume(receiver, 3)) assert.equal(deliveryCount, 0);
  },

  async "receive-and-delete"(run) {
    await run.send({ body: "once" });
    assert.deepEqual(bodies(await run.receive(run.receiver({ receiveMode: "receiveAndDelete" }), 1)), [
      "once",
    ]);
    await run.expectEmpty();
  },

  async processor(run) {
    await run.sender().sendMessages(numbered(20));
    const receiver = run.receiver();
    const handled = [];
    await new Promise((resolve, reject) => {
      const processMessage = async (message) => {
        await receiver.completeMessage(message);
        if (handled.push(message.body) === 20) resolve();
      };
      const processError = async ({ error }) => reject(error);
      receiver.subscribe(
        { processMessage, processError },
        { maxConcurrentCalls: 4, autoCompleteMessages: false },
      );
    });
    assert.deepEqual(new Set(handled), new Set(bodies(numbered(20))));
    await run.expectEmpty();
  },

  async schedule(run) {
    const due = new Date(Date.now() + 1000);
    await run.sender().scheduleMessages({ body: "due" }, due);
    assert.deepEqual(bodies(await run.consume(run.receiver(), 1)), ["due"]);
    assert.ok(new Date() >= due);
  },

  async "schedule-cancel"(run) {
    const sender = run.sender();
    const numbers = await sender.scheduleMessages(numbered(2), new Date(Date.now() + HOUR_MS));
    const peeked = await run.receiver().peekMessages(10);
    assert.deepEqual(
      peeked.map(({ sequenceNumber, state }) => `${sequenceNumber} ${state}`),
      numbers.map((number) => `${number} scheduled`),
    );
    await sender.cancelScheduledMessages(numbers);
    await run.expectEmpty();
  },

  async topic(run) {
    await run.send(
      { body: "urgent", applicationProperties: { priority: 9 } },
      { body: "sale", subject: "sale", applicationProperties: { priority: 1 } },
    );
    const matches = { all: ["urgent", "sale"], urgent: ["urgent"], sales: ["sale"] };
    for (const [name, expected] of Object.entries(matches)) {
      const receiver = run.client.createReceiver(run.entity, name);
      const messages = await run.consume(receiver, expected.length);
      assert.deepEqual(bodies(messages), expected);
      assert.equal(messages[0].applicationProperties.routed, name === "urgent" ? "yes" : undefined);
      await run.expectEmpty(receiver);
    }
  },

  async "rule-manager"(run) {
    const manager = run.client.createRuleManager(run.entity, "managed");
    await manager.deleteRule("$Default");
    await manager.createRule("big", { sqlExpression: "size > 5" });
    await manager.createRule("sales", { subject: "sale" });
    const rules = {};
    for await (const { name, filter } of manager.listRules())
      rules[name] = filter.sqlExpression ?? filter.subject;
    assert.deepEqual(rules, { big: "size > 5", sales: "sale" });

    await run.send({ body: "other" }, { body: "big", applicationProperties: { size: 9 } });
    assert.deepEqual(bodies(await run.client.createReceiver(run.entity, "managed").peekMessages(10)), [
      "big",
    ]);
  },

  async duplicates(run) {
    await run.send(
      { messageId: "a", body: "first" },
      { messageId: "a", body: "repeat" },
      { messageId: "b", body: "other" },
    );
    assert.deepEqual(bodies(await run.consume(run.receiver(), 2)), ["first", "other"]);
    await run.expectEmpty();
  },

  "error-missing-entity": (run) =>
    assert.rejects(run.send({ body: "lost" }), { code: "MessagingEntityNotFound" }),

  async "error-lock-lost"(run) {
    const { receiver, message } = await run.deliver({ body: "too slow" });
    await sleep(message.lockedUntilUtc - Date.now() + 200);
    await assert.rejects(receiver.renewMessageLock(message), { code: "MessageLockLost" });
    await assert.rejects(receiver.completeMessage(message), { code: "MessageLockLost" });
  },

  async "error-too-large"(run) {
    await assert.rejects(run.send({ body: Buffer.alloc(LARGE_BODY_BYTES) }), { code: "MessageSizeExceeded" });
    await run.expectEmpty();
  },

  async timing(run) {
    const [sender, receiver] = [run.sender(), run.receiver()];
    const message = { body: Buffer.alloc(1024) };
    // Opens both links before the clock starts.
    await sender.sendMessages(message);
    await run.consume(receiver, 1);

    await measure("send-batched", 20, 100, () => sender.sendMessages(Array(100).fill(message)));
    await measure("receive-batched", 20, 100, () => run.consume(receiver, 100));
    await measure("send-single", 200, 1, () => sender.sendMessages(message));
    await measure("receive-single", 200, 1, () => run.consume(receiver, 1));
    await run.expectEmpty();
  },
};

async function measure(figure, rounds, messagesPerRound, round) {
  const startMs = performance.now();
  for (let done = 0; done < rounds; done++) await round();
  const seconds = (performance.now() - startMs) / 1000;
  console.log(`figure ${figure} ${Math.round((rounds * messagesPerRound) / seconds)}`);
}

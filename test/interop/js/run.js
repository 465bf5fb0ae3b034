import assert from "node:assert/strict";

export const WITHOUT_RETRIES = { retryOptions: { maxRetries: 0 } };

export const setting = (name) => process.env[`INTEROP_${name}`];
export const bodies = (messages) => messages.map(({ body }) => body);
export const numbered = (count) => Array.from({ length: count }, (_, index) => ({ body: index }));

/** One scenario's client and entity. A client connects when first used, so a scenario may begin by replacing it. */
export class Run {
  constructor(sdk, entity) {
    this.sdk = sdk;
    this.entity = entity;
    this.use(setting("CONNECTION_STRING"), WITHOUT_RETRIES);
  }

  use(...clientArguments) {
    this.client = new this.sdk.ServiceBusClient(...clientArguments);
  }

  sender() {
    return this.client.createSender(this.entity);
  }

  receiver(options) {
    return this.client.createReceiver(this.entity, { maxAutoLockRenewalDurationInMs: 0, ...options });
  }

  async send(...messages) {
    const sender = this.sender();
    for (const message of messages) await sender.sendMessages(message);
  }

  async receive(receiver, count) {
    const messages = [];
    while (messages.length < count)
      messages.push(...(await receiver.receiveMessages(count - messages.length)));
    return messages;
  }

  async consume(receiver, count) {
    const messages = await this.receive(receiver, count);
    await Promise.all(messages.map((message) => receiver.completeMessage(message)));
    return messages;
  }

  /** Sends one message and receives it under lock. */
  async deliver(sent) {
    await this.send(sent);
    const receiver = this.receiver();
    const [message] = await this.receive(receiver, 1);
    return { receiver, message };
  }

  async roundTrip() {
    await this.send({ body: "there and back" });
    assert.deepEqual(bodies(await this.consume(this.receiver(), 1)), ["there and back"]);
    await this.expectEmpty();
  }

  async expectEmpty(receiver = this.receiver()) {
    assert.deepEqual(bodies(await receiver.peekMessages(10)), []);
  }
}

/** Sends and receives as fast as the namespace allows, through the official SDK, and accounts for every message. */

import { ServiceBusClient } from "@azure/service-bus";

const SENDS_AT_ONCE = 16;
const BACKLOG_MAX = 500;
const BODY = Buffer.alloc(1024);
// A namespace that stays over its units answers server-busy for a while. The SDK's own pause is 30 seconds.
const OPTIONS = { retryOptions: { maxRetries: 40, retryDelayInMs: 200 } };

export class Load {
  sent = 0;
  received = 0;
  errors = [];
  /** Ids that have been sent and not yet received. */
  outstanding = new Set();
  #clients;
  #senders = [];
  #isSending = true;
  #waitingForRoom = [];

  constructor(connectionString, queue) {
    // A connection is read in order, so the receiver has its own.
    this.#clients = [0, 1].map(() => new ServiceBusClient(connectionString, OPTIONS));
    const sender = this.#clients[0].createSender(queue);
    this.#senders = Array.from({ length: SENDS_AT_ONCE }, () =>
      this.#keepSending(sender).catch((error) => this.errors.push(error)),
    );
    const handlers = {
      processMessage: async ({ messageId }) => {
        if (this.outstanding.delete(messageId)) this.received++;
        this.#waitingForRoom.shift()?.();
      },
      processError: async ({ error }) => this.errors.push(error),
    };
    this.#clients[1].createReceiver(queue).subscribe(handlers, { maxConcurrentCalls: SENDS_AT_ONCE });
  }

  async stopSending() {
    this.#isSending = false;
    for (const resume of this.#waitingForRoom.splice(0)) resume();
    await Promise.all(this.#senders);
  }

  async close() {
    await this.stopSending();
    await Promise.all(this.#clients.map((client) => client.close()));
  }

  async #keepSending(sender) {
    while (this.#isSending) {
      const messageId = `${this.sent++}`;
      this.outstanding.add(messageId);
      await sender.sendMessages({ messageId, body: BODY });
      if (this.#isSending && this.outstanding.size > BACKLOG_MAX) {
        await new Promise((resume) => this.#waitingForRoom.push(resume));
      }
    }
  }
}

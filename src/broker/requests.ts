import { payloadOf } from "../amqp/payload.ts";
import { BuswayError } from "../errors/busway-error.ts";
import { readIncoming } from "../message/incoming-message.ts";
import { tokenOfTag } from "../message/lock-token.ts";
import { checkBatchSize } from "../message/message-limits.ts";
import type { Address } from "../resources/paths.ts";
import { takeOldest } from "./browsing.ts";
import type { Context } from "./context.ts";
import type { Messaging, PeekOptions, ReceivedMessage, ReceiveOptions, Settlement } from "./contract.ts";
import type { Delivery } from "./delivery.ts";
import type { Endpoint } from "./endpoint.ts";
import { sizeOf } from "./publisher.ts";
import { resubmit } from "./resubmit.ts";
import type { Sender } from "./sender.ts";
import { receiveOnce } from "./single-receive.ts";

/** How many messages one commit deletes or resubmits. */
const SLICE_MESSAGES = 4000;

export interface Doors {
  sender(address: Address): Sender;
  endpoint(address: Address): Endpoint;
}

/** Messaging for the protocols that keep no link between one request and the next. */
export class Requests implements Messaging {
  readonly #context: Context;
  readonly #doors: Doors;

  constructor(context: Context, doors: Doors) {
    this.#context = context;
    this.#doors = doors;
  }

  async send(address: Address, encoded: readonly Buffer[]): Promise<void> {
    const sender = this.#doors.sender(address);
    const { quotas } = this.#context;
    const messages = encoded.flatMap((bytes) => readIncoming(payloadOf(bytes), 0, quotas));
    if (messages.length > 1) checkBatchSize(quotas, sizeOf(messages));
    await new Promise<void>((resolve, reject) =>
      sender.send(messages, (error) => (error ? reject(error) : resolve())),
    );
  }

  async receive(address: Address, options: ReceiveOptions): Promise<ReceivedMessage[]> {
    const endpoint = this.#doors.endpoint(address);
    const release = endpoint.admitReceiver();
    const receiving =
      options.sessionId === undefined
        ? receiveOnce(this.#context, endpoint, options)
        : this.#receiveInSession(endpoint, options.sessionId, options);
    const deliveries = await receiving.finally(release);
    if (options.mode === "receiveAndDelete") await this.#context.journal.committed();
    return deliveries.map((delivery) => ({
      bytes: Buffer.concat(delivery.pieces()),
      lockToken: delivery.lock && tokenOfTag(delivery.tag),
    }));
  }

  async peek(address: Address, { fromSequenceNumber, count, sessionId }: PeekOptions): Promise<Buffer[]> {
    const request = { fromSequenceNumber: Number(fromSequenceNumber), count, sessionId };
    const deliveries = await this.#doors.endpoint(address).peek(request);
    return deliveries.map((delivery) => Buffer.concat(delivery.pieces()));
  }

  async settle(address: Address, lockTokens: readonly string[], settlement: Settlement): Promise<void> {
    await this.#doors.endpoint(address).settleTokens(lockTokens, settlement);
  }

  renewLocks(address: Address, lockTokens: readonly string[]): number[] {
    return this.#doors.endpoint(address).renewLocks(lockTokens);
  }

  async deleteMessages(
    address: Address,
    options: { count: number; enqueuedBeforeMs: number },
  ): Promise<number> {
    const endpoint = this.#doors.endpoint(address);
    return inSlices(options.count, (count) => endpoint.deleteMessages({ ...options, count }));
  }

  async resubmitDeadLetters(path: string, total: number): Promise<number> {
    const { entity } = this.#doors.endpoint({ entity: path, subqueue: "deadLetter", isManagement: false });
    const deadLetters = entity.queue("deadLetter");
    // Bounded by what is there now, since a receiver may dead-letter them again as fast as they return.
    return inSlices(Math.min(total, deadLetters.table.count), (count) =>
      takeOldest(
        this.#context,
        deadLetters,
        { count, enqueuedBeforeMs: Number.POSITIVE_INFINITY },
        (entries) => resubmit(entity, entries, this.#context.clock.now()),
      ),
    );
  }

  /** The session stays locked until the messages that the call took are settled. */
  async #receiveInSession(
    endpoint: Endpoint,
    sessionId: string | null,
    options: ReceiveOptions,
  ): Promise<Delivery[]> {
    const { waitMs, signal } = options;
    const session = await endpoint
      .acceptSession({ sessionId, owner: this, waitMs, signal })
      .catch((error) => {
        if (error instanceof BuswayError && error.kind === "timeout") return undefined;
        throw error;
      });
    try {
      return session ? await receiveOnce(this.#context, session, options) : [];
    } finally {
      session?.releaseWhenSettled();
    }
  }
}

async function inSlices(total: number, handle: (count: number) => Promise<number>): Promise<number> {
  let handled = 0;
  while (handled < total) {
    const count = await handle(Math.min(total - handled, SLICE_MESSAGES));
    if (count === 0) break;
    handled += count;
  }
  return handled;
}

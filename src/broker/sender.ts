import { toBuswayError } from "../errors/busway-error.ts";
import type { IncomingMessage } from "../message/incoming-message.ts";
import type { Context } from "./context.ts";
import { isLarge, type Publisher, type Route, type Send } from "./publisher.ts";
import type { CommitCallback } from "./storage/journal.ts";
import type { View } from "./storage/view.ts";

interface WaitingSend extends Send {
  readonly done: CommitCallback;
}

/** One client's sends to one entity, stored in the order in which they came. */
export class Sender {
  readonly route: Route;
  readonly #context: Context;
  readonly #publisher: Publisher;
  /** Those that need reads or staging first, and all that came after them. */
  readonly #waiting: WaitingSend[] = [];

  constructor(context: Context, publisher: Publisher, route: Route) {
    this.#context = context;
    this.#publisher = publisher;
    this.route = route;
  }

  /** When this is false, every message given to `send` has been copied or refused. */
  get holdsMessages(): boolean {
    return this.#waiting.length > 0;
  }

  /** `done` is called once: when the messages are durable, or with the refusal. */
  send(messages: readonly IncomingMessage[], done: CommitCallback): void {
    const send = { route: this.route, messages, done };
    if (this.#waiting.length === 0 && !this.#publisher.needsPreparing(send)) this.#decide(send, undefined);
    else if (this.#waiting.push(send) === 1) this.#context.background.run(() => this.#storeWaiting());
  }

  /** Returns the numbers by which the messages can be cancelled. */
  async schedule(messages: readonly IncomingMessage[]): Promise<number[]> {
    const publisher = this.#publisher;
    const send = { route: this.route, messages };
    publisher.check(send);
    const sequenceNumbers = await publisher.prepared([send], (view) => {
      publisher.check(send);
      const reserved = publisher.reserve(send);
      publisher.publish({ ...send, sequenceNumbers: reserved }, view);
      return reserved;
    });
    await this.#context.journal.committed();
    return sequenceNumbers;
  }

  #decide(send: WaitingSend, view: View | undefined): void {
    try {
      this.#context.journal.checkRunning();
      this.#publisher.check(send);
    } catch (error) {
      send.done(toBuswayError(error));
      return;
    }
    this.#publisher.publish(send, view);
    // A duplicate waits too: the message that it repeats may not be durable yet.
    this.#context.journal.afterCommit(send.done);
  }

  async #storeWaiting(): Promise<void> {
    // The rest of the read that brought the first send shares its look-up.
    await Promise.resolve();
    while (this.#waiting.length > 0) {
      const firstLarge = this.#waiting.findIndex(({ messages }) => messages.some(isLarge));
      const sends = this.#waiting.slice(0, firstLarge < 0 ? undefined : Math.max(firstLarge, 1));
      const undecided = new Set(sends);
      try {
        await this.#publisher.prepared(sends, (view) => {
          for (const send of sends) {
            this.#decide(send, view);
            undecided.delete(send);
          }
        });
      } catch (error) {
        for (const { done } of undecided) done(toBuswayError(error));
      }
      this.#waiting.splice(0, sends.length);
    }
  }
}

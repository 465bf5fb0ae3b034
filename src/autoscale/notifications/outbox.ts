/** Notices that have yet to arrive. Each destination gets its own in order, and none waits for another. */

import type { Timer } from "../../time/clock.ts";
import { DAY_MS, MINUTE_MS } from "../../time/units.ts";
import type { AutoscaleContext, DeliveryReport } from "../contract.ts";
import { type Change, numberedKey, OUTBOX, type Records } from "../live/records.ts";
import { Courier } from "./courier.ts";
import { destinationOf, type Notice } from "./notices.ts";

const FIRST_DELAY_MS = 10_000;
const DELAY_MS_MAX = 30 * MINUTE_MS;
const AGE_MS_MAX = DAY_MS;
const WAITING_PER_DESTINATION_MAX = 100;

interface Letter {
  readonly id: number;
  readonly postedAtMs: number;
  notice: Notice;
}

interface Lane {
  readonly letters: Letter[];
  failures: number;
  /** Set while it waits to try again. */
  timer?: Timer;
  isSending: boolean;
}

export interface OutboxOwner {
  isStillWanted(webhookUrl: string): boolean;
  onGivenUp(sentence: string): Promise<void>;
}

export class Outbox {
  readonly #context: AutoscaleContext;
  readonly #records: Records;
  readonly #owner: OutboxOwner;
  readonly #courier: Courier;
  readonly #lanes = new Map<string, Lane>();
  readonly #work = new Set<Promise<void>>();
  #lastId = 0;
  #isClosed = false;

  constructor(context: AutoscaleContext, records: Records, owner: OutboxOwner) {
    this.#context = context;
    this.#records = records;
    this.#owner = owner;
    this.#courier = new Courier(context);
  }

  async load(): Promise<void> {
    for await (const letter of this.#records.newestFirst<Letter>(OUTBOX)) {
      this.#lastId = Math.max(this.#lastId, letter.id);
      this.#laneOf(letter.notice).letters.unshift(letter);
    }
  }

  /** Has the notices stored by `commit`, so that they land with the news that they tell. It waits for no delivery. */
  async add(notices: readonly Notice[], commit: (changes: Change[]) => Promise<void>): Promise<void> {
    const postedAtMs = this.#context.realClock.now();
    const letters = notices.map((notice) => ({ id: ++this.#lastId, postedAtMs, notice }));
    await commit(letters.map((letter) => [keyOf(letter), letter]));
    for (const letter of letters) {
      const lane = this.#laneOf(letter.notice);
      // The first may be on its way, so the second makes room.
      const crowdedOut = lane.letters.push(letter) > WAITING_PER_DESTINATION_MAX && lane.letters[1];
      if (crowdedOut) this.#track(this.#remove(lane, crowdedOut, "too many newer ones are waiting"));
    }
    this.resume();
  }

  resume(): void {
    for (const [name, lane] of this.#lanes) {
      if (!lane.isSending && !lane.timer) this.#track(this.#drain(name, lane));
    }
  }

  tryOnce(notices: readonly Notice[]): Promise<DeliveryReport[]> {
    const reports = notices.map(async (notice) => {
      const failure = await this.#courier.deliver(notice);
      return { destination: destinationOf(notice), delivered: !failure, cause: failure?.cause };
    });
    return Promise.all(reports);
  }

  /** What is on its way is cut short, and is sent again after the next start. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const lane of this.#lanes.values()) lane.timer?.cancel();
    this.#courier.abortAll();
    await Promise.all(this.#work);
  }

  async #drain(name: string, lane: Lane): Promise<void> {
    lane.isSending = true;
    try {
      for (let letter = lane.letters[0]; letter && !lane.timer && !this.#isClosed; letter = lane.letters[0]) {
        await this.#attempt(lane, letter);
      }
      if (lane.letters.length === 0) this.#lanes.delete(name);
    } finally {
      lane.isSending = false;
    }
  }

  async #attempt(lane: Lane, letter: Letter): Promise<void> {
    const { notice } = letter;
    if (notice.kind === "webhook" && !this.#owner.isStillWanted(notice.url))
      return this.#remove(lane, letter);
    const failure = await this.#courier.deliver(notice);
    if (!failure?.retry || this.#context.realClock.now() - letter.postedAtMs >= AGE_MS_MAX) {
      lane.failures = 0;
      return this.#remove(lane, letter, failure?.cause);
    }

    if (!this.#isClosed) this.#retryLater(lane, notice, failure.cause);
    if (failure.retry === notice) return;
    letter.notice = failure.retry;
    await this.#records.commit([[keyOf(letter), letter]]).catch((error) => this.#report(error));
  }

  #retryLater(lane: Lane, notice: Notice, cause: string): void {
    const { realClock, log } = this.#context;
    const retryInMs = Math.min(FIRST_DELAY_MS * 3 ** lane.failures++, DELAY_MS_MAX);
    lane.timer = realClock.at(realClock.now() + retryInMs, () => {
      lane.timer = undefined;
      this.resume();
    });
    const text = `A notification to ${destinationOf(notice)} will be tried again: ${cause}.`;
    log.warn({ namespace: this.#context.namespace().name, retryInMs }, text);
  }

  /** With a cause, it was not delivered. If the store fails, the next start sends it once more. */
  async #remove(lane: Lane, letter: Letter, cause?: string): Promise<void> {
    lane.letters.splice(lane.letters.indexOf(letter), 1);
    try {
      await this.#records.commit([[keyOf(letter), undefined]]);
      if (cause === undefined) return;
      const sentence = `A notification to ${destinationOf(letter.notice)} was given up: ${cause}.`;
      this.#context.log.warn({ namespace: this.#context.namespace().name }, sentence);
      await this.#owner.onGivenUp(sentence);
    } catch (error) {
      this.#report(error);
    }
  }

  #laneOf(notice: Notice): Lane {
    const name = notice.kind === "webhook" ? notice.url : "mail";
    const lane = this.#lanes.get(name) ?? { letters: [], failures: 0, isSending: false };
    this.#lanes.set(name, lane);
    return lane;
  }

  #track(work: Promise<void>): void {
    const tracked = work.catch((error) => this.#report(error)).finally(() => this.#work.delete(tracked));
    this.#work.add(tracked);
  }

  #report(err: unknown): void {
    this.#context.log.error(
      { namespace: this.#context.namespace().name, err },
      "The outbox could not be updated.",
    );
  }
}

function keyOf({ id }: Letter): string {
  return numberedKey(OUTBOX, id);
}

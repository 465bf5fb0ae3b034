import { type BuswayError, toBuswayError } from "../errors/busway-error.ts";
import { messagingErrors } from "../errors/messaging.ts";
import { checkNamedSession } from "../message/message-limits.ts";
import type { Context } from "./context.ts";
import { HeldSession, type SessionQueue } from "./held-session.ts";
import { findFreeSession } from "./session-index.ts";
import type { Run } from "./storage/run.ts";

export interface SessionRequest {
  /** Null for the next available one. */
  readonly sessionId: string | null;
  readonly owner: object;
  readonly waitMs: number;
  readonly signal: AbortSignal | undefined;
}

interface Waiter {
  readonly owner: object;
  /** Its time is up, but it is owed the end of the search that is under way. */
  isOverdue: boolean;
  finish(result: HeldSession | BuswayError): void;
}

/** Who holds which of a queue's sessions, and who waits for one. */
export class Sessions {
  readonly #context: Context;
  readonly #queue: SessionQueue;
  readonly #held = new Map<string, HeldSession>();
  readonly #waiters = new Set<Waiter>();
  #search: "idle" | "running" | "runAgain" = "idle";
  #lastGranted: string | undefined;

  constructor(context: Context, queue: SessionQueue) {
    this.#context = context;
    this.#queue = queue;
  }

  get isInUse(): boolean {
    return this.#waiters.size > 0 || this.#held.size > 0;
  }

  find(sessionId: string | undefined): HeldSession | undefined {
    return sessionId === undefined ? undefined : this.#held.get(sessionId);
  }

  heldBy(sessionId: string | undefined, owner: object): HeldSession {
    const session = this.find(sessionId);
    if (session?.owner === owner && session.untilMs > this.#context.clock.now()) return session;
    throw messagingErrors.sessionLockLost();
  }

  async accept(request: SessionRequest): Promise<HeldSession> {
    const { sessionId, owner } = request;
    if (sessionId === null) return this.#awaitNext(request);
    checkNamedSession(this.#context.quotas, sessionId);
    if (this.#held.has(sessionId)) throw messagingErrors.sessionHeld(sessionId);
    return this.#hold(sessionId, owner);
  }

  onPublished(run: Run): void {
    const woken = new Set<HeldSession>();
    let hasFreeSession = false;
    for (const entry of run.visibleEntries()) {
      const session = this.find(entry.envelope.sessionId);
      if (session) {
        session.dispatcher.offer(entry);
        woken.add(session);
      }
      hasFreeSession ||= !session;
    }
    for (const { dispatcher } of woken) dispatcher.dispatch();
    if (hasFreeSession) this.#startSearch();
  }

  closeAll(error: BuswayError): void {
    for (const waiter of [...this.#waiters]) waiter.finish(error);
    for (const session of [...this.#held.values()]) session.release(error);
  }

  #hold(sessionId: string, owner: object): HeldSession {
    const session = new HeldSession(this.#context, this.#queue, sessionId, owner, () => {
      this.#held.delete(sessionId);
      this.#startSearch();
    });
    this.#held.set(sessionId, session);
    return session;
  }

  #awaitNext({ owner, waitMs, signal }: SessionRequest): Promise<HeldSession> {
    return new Promise((resolve, reject) => {
      const giveUp = () => waiter.finish(messagingErrors.noSessionInTime());
      const { realClock } = this.#context;
      const timer = realClock.at(realClock.now() + waitMs, () => {
        if (this.#search === "idle") giveUp();
        else waiter.isOverdue = true;
      });
      const waiter: Waiter = {
        owner,
        isOverdue: false,
        finish: (result) => {
          this.#waiters.delete(waiter);
          timer.cancel();
          signal?.removeEventListener("abort", giveUp);
          if (result instanceof HeldSession) resolve(result);
          else reject(result);
        },
      };
      this.#waiters.add(waiter);
      signal?.addEventListener("abort", giveUp);
      if (signal?.aborted) giveUp();
      this.#startSearch();
    });
  }

  #startSearch(): void {
    if (this.#waiters.size === 0) return;
    if (this.#search !== "idle") {
      this.#search = "runAgain";
      return;
    }
    this.#context.background.run(
      () => this.#serveWaiters(),
      (error) => {
        for (const waiter of [...this.#waiters]) waiter.finish(toBuswayError(error));
      },
    );
  }

  async #serveWaiters(): Promise<void> {
    try {
      for (let isWorthRepeating = true; isWorthRepeating && this.#waiters.size > 0; ) {
        this.#search = "running";
        isWorthRepeating = (await this.#serveOne()) || this.#search !== "running";
      }
    } finally {
      this.#search = "idle";
    }
  }

  /** False when no session is free. */
  async #serveOne(): Promise<boolean> {
    const isHeld = (sessionId: string) => this.#held.has(sessionId);
    const sessionId = await this.#context.journal.read((view) =>
      findFreeSession(view, this.#queue.table, isHeld, this.#lastGranted),
    );
    if (sessionId === undefined) {
      const overdue = [...this.#waiters].filter(({ isOverdue }) => isOverdue);
      for (const waiter of overdue) waiter.finish(messagingErrors.noSessionInTime());
      return false;
    }
    const [waiter] = this.#waiters;
    if (waiter && !isHeld(sessionId)) waiter.finish(this.#hold(sessionId, waiter.owner));
    this.#lastGranted = sessionId;
    return true;
  }
}

import {
  DELIVERIES_MIN,
  DOOMED_SESSION,
  DROPS_AFTER_MS,
  hasSessions,
  isForwarded,
  isPassing,
} from "../topology.ts";

/** What is known of one final queue, with its dead letters. */
export class Home {
  readonly path: string;
  /** Those that are not known to be gone, in the order in which they were sent. */
  readonly copies = new Set<Copy>();
  /** Its rule's parity or its generation, if those change. */
  readonly register;
  /** Requests that may have taken messages, and have not said which yet. */
  readonly takers = new Set();
  /** How many messages have been removed unnamed since the last census, and when that last happened. */
  unnamed = { least: 0, most: 0, at: 0 };
  readonly resubmissions = [];
  /** By sender: the sequence numbers that its messages were given. */
  readonly streams = new Map();

  constructor(path: string, register) {
    this.path = path;
    this.register = register;
  }
}

/** What is known of one message in one home. */
export class Copy {
  readonly message;
  readonly home: Home;
  /** It is in its home as soon as its send is accepted. */
  readonly isDirect: boolean;
  isSeen = false;
  /** It may have been there, and then gone unseen. */
  mayHavePassed = false;
  /** The moment since which it is known to be gone. */
  goneAt = Infinity;
  /** The operations that have tried to remove it since the last census. */
  removals = [];
  /** Those that are not known to have been given back. */
  readonly locks = new Set();
  /** When it was last given back or counted. */
  freeSince = 0;
  countedAt = 0;
  wasLockedUntilMs = 0;
  deliveryCount = 0;
  abandonCount = 0;
  /** The kinds of settlement that were tried, and the last move that was confirmed. */
  readonly tried = new Set<string>();
  moved = undefined;
  readonly #time;

  constructor(message, home: Home, time) {
    this.message = message;
    this.home = home;
    this.#time = time;
    const mayBeDiverted = message.isTransferred && home.path === "plain";
    this.isDirect = message.atMs === undefined && !isForwarded(message.target, home.path) && !mayBeDiverted;
  }

  toString() {
    return `Message ${this.message.n}, sent to ${this.message.target} for ${this.home.path},`;
  }

  get ttlMs(): number {
    return Math.min(this.message.ttlMs ?? Infinity, this.home.path === "drops" ? DROPS_AFTER_MS : Infinity);
  }

  get mayHaveExpired(): boolean {
    const { send, sessionId } = this.message;
    if (hasSessions(this.home.path)) return sessionId === DOOMED_SESSION;
    const { ttlMs } = this;
    if (ttlMs === Infinity) return false;
    return this.#time.highestSince(send.startedAt) - this.#time.lowestSince(send) >= ttlMs;
  }

  hasExpiredBy(timeMs: number): boolean {
    return this.isDirect && this.message.send.latestMs + this.ttlMs <= timeMs && !this.mayBeResubmitted();
  }

  get isEarly(): boolean {
    const { atMs, send } = this.message;
    return atMs !== undefined && this.#time.highestSince(send.startedAt) < atMs;
  }

  mayBeResubmitted(since = this.message.send.startedAt): boolean {
    return this.home.resubmissions.some(({ endedAt }) => endedAt > since);
  }

  get doubtfulRemovals() {
    return this.removals.filter(({ outcome }) => outcome !== "refused");
  }

  /** Whether its home may have wanted it, and may still be the same home at this moment or later. */
  mayBelong(since: number): boolean {
    const { register, path } = this.home;
    if (!register) return true;
    const whenRouted = register.during(this.message.send.startedAt, this.message.routedBy);
    if (!isPassing(path)) return whenRouted.has(this.message.n % 2);
    return [...register.during(since)].some((generation) => generation > 0 && whenRouted.has(generation));
  }

  get mustBelong(): boolean {
    const { register, path } = this.home;
    if (!register) return true;
    const values = register.during(
      this.message.send.startedAt,
      isPassing(path) ? Infinity : this.message.routedBy,
    );
    return values.size === 1 && (isPassing(path) ? !values.has(0) : values.has(this.message.n % 2));
  }

  /** Whether nothing can have kept it from a receiver at any time since that moment. */
  isReadySince(moment: number): boolean {
    const { send, twins } = this.message;
    if (!this.isDirect || send.outcome !== "done" || Math.max(send.endedAt, this.freeSince) > moment)
      return false;
    if (this.locks.size > 0 || this.deliveryCount >= DELIVERIES_MIN) return false;
    if (this.tried.has("defer") || this.tried.has("deadLetter") || this.doubtfulRemovals.length > 0)
      return false;
    if (Math.max(send.startedAt, this.countedAt) < this.home.unnamed.at) return false;
    return (this.isSeen || twins.length === 1) && !this.mayHaveExpired && this.mustBelong;
  }

  /** For one that was deferred under this lock. */
  mayHaveMovedSince(lock): boolean {
    const isTaken = this.deliveryCount > lock.deliveryNumber || this.home.takers.size > 1;
    return isTaken || this.home.unnamed.at > lock.takenAt || this.mayHaveExpired || isPassing(this.home.path);
  }

  precedes({ message }: Copy): boolean {
    const { send, stream, n } = this.message;
    return send.endedAt < message.send.startedAt || (stream === message.stream && n < message.n);
  }
}

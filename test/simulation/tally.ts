/** How often each feature and fault really occurred: by what the broker was seen to do, not by what was asked. */

export const FEATURES = [
  "send accepted",
  "batch accepted",
  "large message delivered",
  "delivery on a link",
  "delivery to a request",
  "delivery from a subscription",
  "rule action applied",
  "forwarded message delivered",
  "forwarded dead letter delivered",
  "dead letter delivered",
  "receive-and-delete",
  "complete",
  "abandon",
  "release",
  "defer",
  "deadLetter",
  "deferred message received",
  "lock renewed",
  "lost lock refused",
  "session accepted",
  "held session refused",
  "session renewed",
  "session lock expired",
  "session message delivered",
  "session state written",
  "session state read",
  "scheduled message delivered",
  "scheduled message cancelled",
  "expired and dead-lettered",
  "expired and dropped",
  "dead-lettered after too many deliveries",
  "dead-lettered on the way",
  "duplicate dropped",
  "id taken again after its window",
  "transaction committed",
  "transaction rolled back",
  "transaction refused",
  "message peeked",
  "message purged",
  "dead letter resubmitted",
  "entity updated",
  "entity deleted",
  "entity created",
  "rule changed",
  "refused by a disabled entity",
  "order checked",
  "census",
];

export const FAULTS = [
  "crash",
  "crash during a start",
  "orderly stop",
  "commit failed and was lost",
  "commit failed but was stored",
  "unanswered operation found done",
  "unanswered operation found undone",
  "slow commit",
  "slow read",
  "failed read",
  "refused by a full disk",
  "completed on a full disk",
  "connection lost",
  "process paused",
  "clock jumped forward",
  "clock jumped back",
];

export class Tally {
  readonly counts = new Map([...FEATURES, ...FAULTS].map((name) => [name, 0]));

  add(name: string, count = 1) {
    if (!this.counts.has(name)) throw new Error(`'${name}' is not in the tally.`);
    this.counts.set(name, this.counts.get(name) + count);
  }

  get missing(): string[] {
    return [...this.counts].filter(([, count]) => count === 0).map(([name]) => name);
  }
}

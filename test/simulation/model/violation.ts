export const PROMISES = {
  vanished: "No accepted message vanishes",
  returned: "No confirmed settlement is undone",
  invented: "Nothing is invented",
  locks: "Locks are exclusive",
  order: "Order holds",
  atomic: "Batches and transactions are atomic",
  counts: "Counts are true",
  stalled: "Work resumes",
  timing: "Nothing happens before its time or after it",
  duplicates: "Duplicates are dropped",
  state: "What was last written is read",
  refusal: "Every refusal has a cause",
  records: "The stored records agree",
};

export class Violation extends Error {
  readonly promise: keyof typeof PROMISES;

  constructor(promise: keyof typeof PROMISES, detail: string, options = undefined) {
    super(`Broken: ${PROMISES[promise]}. ${detail}`, options);
    this.promise = promise;
  }
}

export function check(holds: unknown, promise: keyof typeof PROMISES, subject: unknown, detail: string) {
  if (!holds) throw new Violation(promise, `${subject} ${detail}.`);
}

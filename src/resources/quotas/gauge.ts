/** One quota of one running namespace: its limit, and how near it has come. */

import { QUOTAS, type Quota, type QuotaName } from "./table.ts";

export const WARNING_SHARE = 0.8;

/** `subject` is the entity that the use belongs to, if any. */
export type OnNearLimit = (name: QuotaName, use: number, limit: number, subject: string | undefined) => void;

export class Gauge {
  limit = 0;
  /** The highest use since the server started. */
  peak = 0;
  readonly #name: QuotaName;
  readonly #warningShare: number;
  readonly #onNearLimit: OnNearLimit;

  constructor(name: QuotaName, onNearLimit: OnNearLimit) {
    const { isPerRequest }: Quota = QUOTAS[name];
    this.#name = name;
    // A full batch or a long name is no sign of trouble to come.
    this.#warningShare = isPerRequest ? Infinity : WARNING_SHARE;
    this.#onNearLimit = onNearLimit;
  }

  /** Cheap enough for each message. `limit` is given where an entity has a lower one of its own. */
  note(use: number, subject?: string, limit = this.limit): void {
    if (use > this.peak) this.peak = use;
    if (use >= limit * this.#warningShare && use > 0) this.#onNearLimit(this.#name, use, limit, subject);
  }

  /** Notes the use if it is within the limit. */
  admits(use: number, subject?: string, limit = this.limit): boolean {
    if (use > limit) return false;
    this.note(use, subject, limit);
    return true;
  }
}

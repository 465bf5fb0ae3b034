/** Autoscale's part of a namespace's keyspace: JSON under keys that begin with `A`. */

import { JsonRecords } from "../../store/json-records.ts";

export { type Change, numberedKey } from "../../store/json-records.ts";

export const SETTING_KEY = "As";
export const STATE_KEY = "Ac";
export const HISTORY = "Ah";
export const OUTBOX = "An";

export class Records extends JsonRecords {
  async hasWork(): Promise<boolean> {
    const [[setting], notices] = await Promise.all([
      this.keyspace.get([SETTING_KEY]),
      this.keyspace.range({ from: OUTBOX, to: `${OUTBOX}\xff`, limit: 1 }),
    ]);
    return setting !== undefined || notices.length > 0;
  }
}

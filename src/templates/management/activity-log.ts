/** The changes that were asked of Resource Manager, whether or not they succeeded. */

import { type Change, type JsonRecords, numberedKey } from "../../store/json-records.ts";
import { OneAtATime } from "../../time/one-at-a-time.ts";
import { EVENTS } from "./keys.ts";

const ENTRIES_MAX = 10_000;

export interface Activity {
  readonly timeMs: number;
  readonly correlationId: string;
  readonly caller: string;
  readonly resourceGroup: string;
  /** What follows the group in the resource's id. Empty for the group itself. */
  readonly path: string;
  readonly resourceType: string;
  /** As in `write`, `delete` or `listKeys/action`. */
  readonly verb: string;
  readonly status: number;
  /** The code of a refusal. Its text stays out, since it may quote the request. */
  readonly errorCode?: string;
  readonly warnings: readonly string[];
}

export interface LoggedActivity extends Activity {
  readonly id: number;
}

export class ActivityLog {
  readonly #records: JsonRecords;
  readonly #additions = new OneAtATime();

  constructor(records: JsonRecords) {
    this.#records = records;
  }

  add(activity: Activity): Promise<void> {
    return this.#additions.run(async () => {
      // Read each time, since another node may have added to it.
      const { value: last } = await this.#records.newestFirst<LoggedActivity>(EVENTS, undefined, 1).next();
      const id = (last?.id ?? 0) + 1;
      const expired: Change[] = id > ENTRIES_MAX ? [[numberedKey(EVENTS, id - ENTRIES_MAX), undefined]] : [];
      await this.#records.commit([[numberedKey(EVENTS, id), { ...activity, id }], ...expired]);
    });
  }

  /** Newest first. */
  async since(timeMs: number): Promise<LoggedActivity[]> {
    const found: LoggedActivity[] = [];
    for await (const activity of this.#records.newestFirst<LoggedActivity>(EVENTS)) {
      if (activity.timeMs < timeMs) break;
      found.push(activity);
    }
    return found;
  }
}

/** Finds the links that nobody uses. It looks now and then, so a message costs it nothing. */

import type { AnyLink } from "../../amqp/session.ts";

interface Activity {
  deliveryCount: number;
  /** Undefined until the first look. */
  busyAtMs: number | undefined;
}

/** A connection's links, each with its activity if it is to be closed when idle. */
export class OpenLinks {
  readonly #links = new Map<AnyLink, Activity | undefined>();

  get count(): number {
    return this.#links.size;
  }

  add(link: AnyLink): void {
    this.#links.set(link, undefined);
    link.whenClosed(() => this.#links.delete(link));
  }

  watch(link: AnyLink): void {
    if (this.#links.has(link)) this.#links.set(link, { deliveryCount: 0, busyAtMs: undefined });
  }

  /** Each watched link, with how long it is known to have been idle. */
  *look(nowMs: number): Iterable<[link: AnyLink, idleMs: number]> {
    for (const [link, activity] of this.#links) {
      if (!activity) continue;
      if (link.isBusy || activity.busyAtMs === undefined || activity.deliveryCount !== link.deliveryCount) {
        activity.deliveryCount = link.deliveryCount;
        activity.busyAtMs = nowMs;
      }
      yield [link, nowMs - activity.busyAtMs];
    }
  }
}

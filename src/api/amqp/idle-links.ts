/** Finds the links that nobody uses. It looks now and then, so a message costs it nothing. */

import type { AnyLink } from "../../amqp/session.ts";

interface Activity {
  deliveryCount: number;
  /** Undefined until the first look. */
  busyAtMs: number | undefined;
}

export class IdleLinks {
  readonly #links = new Map<AnyLink, Activity>();

  watch(link: AnyLink): void {
    this.#links.set(link, { deliveryCount: 0, busyAtMs: undefined });
    link.whenClosed(() => this.#links.delete(link));
  }

  /** Each link, with how long it is known to have been idle. */
  *look(nowMs: number): Iterable<[link: AnyLink, idleMs: number]> {
    for (const [link, activity] of this.#links) {
      if (link.isBusy || activity.busyAtMs === undefined || activity.deliveryCount !== link.deliveryCount) {
        activity.deliveryCount = link.deliveryCount;
        activity.busyAtMs = nowMs;
      }
      yield [link, nowMs - activity.busyAtMs];
    }
  }
}

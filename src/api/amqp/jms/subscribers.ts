import type { Link } from "../../../amqp/link.ts";
import type { Broker } from "../../../broker/broker.ts";
import { jmsErrors } from "../../../errors/jms.ts";
import { pathKey } from "../../../resources/paths.ts";

interface Group {
  readonly isShared: boolean;
  readonly selector: string | undefined;
  linkCount: number;
}

/** The consumers that are active on one broker's JMS subscriptions, over all connections. */
export class Subscribers {
  static readonly #byBroker = new WeakMap<Broker, Subscribers>();
  readonly #groups = new Map<string, Group>();

  static of(broker: Broker): Subscribers {
    const subscribers = Subscribers.#byBroker.get(broker) ?? new Subscribers();
    Subscribers.#byBroker.set(broker, subscribers);
    return subscribers;
  }

  /** Holds the link's place until it closes. `onEmpty` is called if it is the last to leave. */
  join(link: Link, path: string, wanted: Omit<Group, "linkCount">, onEmpty: () => void): void {
    const key = pathKey(path);
    const group = this.#groups.get(key) ?? { ...wanted, linkCount: 0 };
    if (group.linkCount > 0 && !(group.isShared && wanted.isShared)) throw jmsErrors.subscriptionInUse(path);
    if (group.selector !== wanted.selector) throw jmsErrors.otherSelectorInUse(path);
    group.linkCount++;
    this.#groups.set(key, group);
    link.whenClosed(() => {
      if (--group.linkCount > 0) return;
      this.#groups.delete(key);
      onEmpty();
    });
  }
}

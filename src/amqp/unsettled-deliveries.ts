import type { OutgoingDelivery, OutgoingLink } from "./outgoing-link.ts";

const PAGE_BITS = 7;
const PAGE_IDS = 1 << PAGE_BITS;
const PAGE_NUMBER_MASK = 0xffffffff >>> PAGE_BITS;

interface Page {
  readonly deliveries: (OutgoingDelivery | undefined)[];
  count: number;
}

/**
 * What a session has sent and the peer has not settled. Ids are kept in pages, so that a disposition
 * costs about what it settles, however wide its range.
 */
export class UnsettledDeliveries {
  /** Leaves out the deliveries of closed links. */
  size = 0;
  /** Made with the first delivery, since many sessions only receive. */
  #pageMap: Map<number, Page> | undefined;
  /** It stays when empty, since the next id falls in it. */
  #newestPage = -1;
  /** Deliveries of closed links. They are swept together, so that a detach does not cost a scan. */
  #staleCount = 0;

  get #pages(): Map<number, Page> {
    this.#pageMap ??= new Map();
    return this.#pageMap;
  }

  add(delivery: OutgoingDelivery): void {
    const number = delivery.id >>> PAGE_BITS;
    let page = this.#pages.get(number);
    if (!page) {
      if (this.#pages.get(this.#newestPage)?.count === 0) this.#pages.delete(this.#newestPage);
      page = { deliveries: Array(PAGE_IDS), count: 0 };
      this.#pages.set(number, page);
      this.#newestPage = number;
    }
    // After 2^32 deliveries, an id may come round to one that was never settled.
    if (page.deliveries[delivery.id % PAGE_IDS]) this.#uncount(page, delivery.id);
    page.deliveries[delivery.id % PAGE_IDS] = delivery;
    page.count++;
    delivery.link.unsettledCount++;
    this.size++;
  }

  /** Removes the delivery, and returns it if its link is still open. */
  take(id: number): OutgoingDelivery | undefined {
    const number = id >>> PAGE_BITS;
    const page = this.#pages.get(number);
    const delivery = page?.deliveries[id % PAGE_IDS];
    if (!page || !delivery) return undefined;
    this.#uncount(page, id);
    if (page.count === 0 && number !== this.#newestPage) this.#pages.delete(number);
    return delivery.link.state === "closed" ? undefined : delivery;
  }

  /** The ids held from `first` to `first + span`, which may wrap. */
  idsWithin(first: number, span: number): number[] {
    const firstPage = first >>> PAGE_BITS;
    const pageSpan = Math.floor(((first % PAGE_IDS) + span) / PAGE_IDS);
    const ids: number[] = [];
    const collect = (number: number) => {
      for (const delivery of this.#pages.get(number)?.deliveries ?? []) {
        if (delivery && (delivery.id - first) >>> 0 <= span) ids.push(delivery.id);
      }
    };
    if (pageSpan < this.#pages.size) {
      for (let step = 0; step <= pageSpan; step++) collect((firstPage + step) & PAGE_NUMBER_MASK);
    } else {
      for (const number of this.#pages.keys()) {
        if (((number - firstPage) & PAGE_NUMBER_MASK) <= pageSpan) collect(number);
      }
    }
    return ids;
  }

  /** Call once, when the link has closed. */
  forget(link: OutgoingLink): void {
    this.size -= link.unsettledCount;
    this.#staleCount += link.unsettledCount;
    if (this.#staleCount <= this.size) return;
    for (const { deliveries } of this.#pages.values()) {
      for (const delivery of deliveries) {
        if (delivery?.link.state === "closed") this.take(delivery.id);
      }
    }
  }

  #uncount(page: Page, id: number): void {
    const { link } = page.deliveries[id % PAGE_IDS] as OutgoingDelivery;
    page.deliveries[id % PAGE_IDS] = undefined;
    page.count--;
    link.unsettledCount--;
    if (link.state === "closed") this.#staleCount--;
    else this.size--;
  }
}

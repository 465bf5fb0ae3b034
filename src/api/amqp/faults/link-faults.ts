/** Carries out faults on the transfers or the settlements of one link, which keep their order. */

import { setMaxListeners } from "node:events";
import type { DeliveryState } from "../../../amqp/delivery-state.ts";
import { type Fault, type Faults, refusalOf } from "../../../broker/testing/faults.ts";
import type { FaultOperation } from "../../../broker/testing/terms.ts";
import type { BuswayError } from "../../../errors/busway-error.ts";
import { testingErrors } from "../../../errors/testing.ts";
import type { LinkContext } from "../link-context.ts";

export interface Closable {
  whenClosed(task: () => void): void;
}

export interface Work {
  run(fault: Fault | undefined): void;
  refuse(error: BuswayError): void;
  readonly state: DeliveryState | undefined;
  /** What it keeps in memory while it is held. */
  readonly bytes?: number;
}

/** Any number of held requests may listen to it. */
export function newAbortController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}

export class LinkFaults {
  protected readonly faults: Faults;
  protected readonly client: LinkContext;
  protected readonly entity: string;
  protected readonly closed: AbortSignal;
  #heldCount = 0;
  #lastHeld: Promise<void> = Promise.resolve();

  constructor(faults: Faults, client: LinkContext, link: Closable, entity: string) {
    this.faults = faults;
    this.client = client;
    this.entity = entity;
    const closed = newAbortController();
    link.whenClosed(() => closed.abort());
    this.closed = closed.signal;
  }

  /** The work is dropped if the link closes before its turn. */
  pass(operation: FaultOperation | undefined, work: Work): void {
    if (this.closed.aborted) return;
    const fault = operation && this.faults.take(operation, this.entity);
    const refusal = fault && refusalOf(fault);
    if (refusal) this.#refuse(work, refusal);
    else if (fault?.kind === "dropConnection") this.client.drop();
    else if (fault?.kind === "delay" || this.#heldCount > 0) this.#hold(fault, work);
    else work.run(fault);
  }

  #hold(fault: Fault | undefined, work: Work): void {
    const { bytes = 0 } = work;
    const held = this.faults.hold(fault?.delayMs ?? 0, this.closed);
    const resets = this.faults.resetCount;
    this.#heldCount++;
    this.client.addPending(bytes);
    this.#lastHeld = Promise.all([held, this.#lastHeld]).then(() => {
      this.#heldCount--;
      this.client.guarded(() => {
        this.client.addPending(-bytes);
        if (this.closed.aborted) return;
        if (resets === this.faults.resetCount) work.run(fault);
        else this.#refuse(work, testingErrors.holdCutShort());
      });
    });
  }

  /** As after any refusal, the rest of its transaction cannot commit. */
  #refuse({ state, refuse }: Work, error: BuswayError): void {
    try {
      if (state?.kind === "transactional") this.client.transactions.find(state.transactionId).fail(error);
      refuse(error);
    } catch (unknownTransaction) {
      refuse(this.client.refusal(unknownTransaction));
    }
  }
}

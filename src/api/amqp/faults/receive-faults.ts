import type { Gate } from "../../../broker/dispatcher.ts";
import { type Faults, refusalOf } from "../../../broker/testing/faults.ts";
import type { FaultKind } from "../../../broker/testing/terms.ts";
import type { LinkContext } from "../link-context.ts";
import type { LockedLink } from "../receive-link.ts";
import { LinkFaults } from "./link-faults.ts";

const ENDING: readonly FaultKind[] = ["serverBusy", "quotaExceeded", "dropConnection"];

/** Faults on receiving strike before a message is taken, so that none is lost with them. */
export class ReceiveFaults extends LinkFaults implements Gate {
  readonly #link: LockedLink;
  readonly #wake: () => void;
  #state: "open" | "delaying" | "delayed" | "ending" = "open";

  constructor(faults: Faults, client: LinkContext, link: LockedLink, entity: string, wake: () => void) {
    super(faults, client, link, entity);
    this.#link = link;
    this.#wake = wake;
  }

  get isDelaying(): boolean {
    return this.#state === "delaying";
  }

  /** Asked of a link that has credit, whether or not there is a message for it. */
  allowsAsking(): boolean {
    if (this.#state === "delaying" || this.#state === "ending") return false;
    const fault = this.faults.take("receive", this.entity, ENDING);
    if (!fault) return true;
    const refusal = refusalOf(fault);
    const end = () => (refusal ? this.#link.close(refusal) : this.client.drop());
    this.#state = "ending";
    // Not in the middle of the queue's round of deliveries.
    queueMicrotask(() => this.client.guarded(end));
    return false;
  }

  admitsNext(): boolean {
    const fault = this.#state === "open" && this.faults.take("receive", this.entity, ["delay"]);
    this.#state = fault ? "delaying" : "open";
    if (!fault) return true;
    void this.faults.hold(fault.delayMs, this.closed).then(() => {
      this.#state = "delayed";
      this.client.guarded(this.#wake);
    });
    // A client gives up on a drain that is not answered at once.
    queueMicrotask(() => this.client.guarded(() => this.#link.finishDrain()));
    return false;
  }
}

import { parseAddress } from "../../../src/resources/paths.ts";

/** One client's connection to one broker. Losing it does to the broker what the protocols do. */
export class Connection {
  readonly world;
  readonly broker;
  readonly links = new Set();
  readonly #lost = new AbortController();
  readonly #senders = new Map();

  constructor(world) {
    this.world = world;
    this.broker = world.rig.broker;
  }

  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  sender(target: string) {
    const known = this.#senders.get(target);
    if (!known || known.route.target.closedBy)
      this.#senders.set(target, this.broker.sender(parseAddress(target)));
    return this.#senders.get(target);
  }

  endpoint(path: string) {
    return this.broker.endpoint(parseAddress(path));
  }

  /** Its links close, its waits end and its transactions roll back. Its message locks stay. */
  lose() {
    this.#lost.abort();
    for (const link of [...this.links]) link.close();
  }
}

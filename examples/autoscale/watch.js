/** Prints the units, the load and autoscale's reason, a row at a time. */

const HEADER = "time  units        CPU  messages/s  reason";
const REASONS = {
  scaleOut: "scaled out",
  scaleIn: "scaled in",
  cooldown: "in cooldown",
  flapping: "held back, lest it flap",
  limit: "at the profile's bound",
  missing: "no data yet",
  steady: "no rule fires",
};

export class Watch {
  units = 0;
  #server;
  #path;
  #load;
  #startMs = performance.now();
  #last = { atMs: this.#startMs, received: 0, runId: 0, scaleId: 0 };
  #isUnderLoad = true;
  /** By units: the messages received and the time taken, over the rows that had those units throughout. */
  #carried = new Map();

  constructor(server, namespace, load) {
    this.#server = server;
    this.#path = `/namespaces/${namespace}`;
    this.#load = load;
    console.log(HEADER);
  }

  async printRow() {
    const [{ units, run, lastScale }, cpu] = await Promise.all([
      this.#server.get(`${this.#path}/autoscale`),
      this.#cpu(),
    ]);
    const now = {
      atMs: performance.now(),
      received: this.#load.received,
      runId: run.id,
      scaleId: lastScale?.id ?? 0,
    };
    const messages = now.received - this.#last.received;
    const ms = now.atMs - this.#last.atMs;
    if (this.#isUnderLoad && units === this.units) {
      const before = this.#carried.get(units) ?? { messages: 0, ms: 0 };
      this.#carried.set(units, { messages: before.messages + messages, ms: before.ms + ms });
    }

    let reason = now.runId === this.#last.runId ? (REASONS[run.reason] ?? run.reason) : run.sentence;
    if (this.units > 0 && now.scaleId !== this.#last.scaleId) reason = lastScale.sentence;
    const cells = [
      `${Math.round((now.atMs - this.#startMs) / 1000)} s`.padStart(4),
      `${units} ${"█".repeat(units)}`.padEnd(10),
      `${Math.round(cpu)}%`.padStart(4),
      perSecond(messages, ms).padStart(10),
      reason,
    ];
    console.log(cells.join("  "));
    this.units = units;
    this.#last = now;
  }

  announceEndOfLoad() {
    this.#isUnderLoad = false;
    console.log(`\nThe load stops.\n\n${HEADER}`);
  }

  ratesByUnits() {
    return [...this.#carried].map(
      ([units, { messages, ms }]) => `${units} units carried ${perSecond(messages, ms)} messages a second.`,
    );
  }

  /** Of the last whole minute on autoscale's clock. */
  async #cpu() {
    const { series } = await this.#server.get(`${this.#path}/metrics/NamespaceCpuUsage?from=1m&interval=1m`);
    return series[0].points[0].value ?? 0;
  }
}

function perSecond(messages, ms) {
  return Math.round((messages * 1000) / ms).toLocaleString("en-US");
}

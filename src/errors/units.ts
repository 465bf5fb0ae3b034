/** Refusals that come from messaging units and credits. Azure's words come first, since clients match them. */

import { BuswayError, setup } from "./busway-error.ts";
import { shown } from "./resources.ts";

const units = (count: number) => `${count} messaging ${count === 1 ? "unit" : "units"}`;
const terminated = (name: string, code: number, waitSeconds: number) =>
  `The request was terminated because the namespace ${name} is being throttled. Error code : ${code}. ` +
  `Please wait ${waitSeconds} seconds and try again.`;

class Throttled extends BuswayError {
  /** The subcode under which Azure's metric of throttled requests counts it. */
  readonly throttleCause: string;

  constructor(throttleCause: "CPU" | "Storage" | "Namespace", text: string) {
    super("serverBusy", text);
    this.throttleCause = throttleCause;
  }
}

export interface PoolShortage {
  readonly name: string;
  readonly units: number;
  readonly held: number;
  readonly free: number;
  readonly size: number;
}

export const unitErrors = {
  creditsSpent: (name: string) => new Throttled("Namespace", terminated(name, 50009, 2)),
  /** `nextUnits` is undefined at the largest size. */
  overBudget: (name: string, what: "CPU" | "memory", held: number, nextUnits: number | undefined) =>
    new Throttled(
      what === "CPU" ? "CPU" : "Storage",
      `${terminated(name, 50002, 10)} It has stayed over the ${what} budget of its ${units(held)}. ` +
        (nextUnits === undefined
          ? `Start the server with a larger --unit-${what.toLowerCase()}.`
          : `Raise it with: busway namespace update ${name} --units ${nextUnits}`),
    ),
  poolExhausted: ({ name, units: wanted, held, free, size }: PoolShortage) =>
    new BuswayError(
      "quotaExceeded",
      `The namespace '${name}' cannot have ${units(wanted)}: ${held > 0 ? `it has ${held}, and ` : ""}` +
        `${free} of the host's pool of ${size} ${free === 1 ? "is" : "are"} free. ` +
        "Ask for fewer with --units, take some from another namespace, or start the server with a larger --unit-pool.",
    ),
  badUnitCpu: (value: unknown) =>
    setup(`--unit-cpu ${shown(value)} is not a part of a core. Give 0.001 to 1, as in 0.125, 1/8 or 12.5%.`),
  badUnitMemory: (value: unknown) =>
    setup(`--unit-memory ${shown(value)} is not a unit's memory. Give 1 to 65536 MiB, as in 256 or 1GiB.`),
  badUnitPool: (value: unknown) =>
    setup(`--unit-pool ${shown(value)} is not a number of messaging units. Give a whole number from 1.`),
};

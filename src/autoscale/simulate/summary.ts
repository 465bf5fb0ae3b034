/** A simulation in words and rows, for the terminal and the report alike. */

import { countUnits } from "../setting/phrases.ts";
import type { Outcome, Priced, Simulation } from "./simulate.ts";

const COOLDOWNS = {
  "next-rule": "the cooldown is that of the rule that wants to fire",
  "last-rule": "the cooldown is that of the rule that fired last",
};

export interface SummaryRow extends Priced {
  readonly name: string;
  readonly actionCount?: number;
}

export function summaryRows({ outcomes, cheapestFixed, perfectForesight }: Simulation): SummaryRow[] {
  const size = `${cheapestFixed.overloadedMinutes > 0 ? "Largest" : "Cheapest"} fixed size`;
  return [
    ...outcomes.map((outcome) => ({ ...outcome, actionCount: outcome.actions.length })),
    { ...cheapestFixed, name: `${size}, ${countUnits(cheapestFixed.units)}` },
    { ...perfectForesight, name: "Perfect foresight" },
  ];
}

export function describeLoad({ load }: Simulation): string {
  const step = load.stepMinutes === 1 ? "minute" : `${load.stepMinutes} minutes`;
  return `The load is '${load.column}', with a value every ${step} from ${load.from} until ${load.until}.`;
}

export function allNotes({ outcomes, notes, unitHourPrice }: Simulation): string[] {
  const ofOutcome = (outcome: Outcome) => [assumptionsOf(outcome), ...outcome.notes];
  const isShared = (note: string) => outcomes.every((outcome) => ofOutcome(outcome).includes(note));
  const own = outcomes.flatMap((outcome) =>
    ofOutcome(outcome).map((note) => (isShared(note) ? note : `${outcome.name}: ${note}`)),
  );
  return [...notes, ...new Set(own), `Each clock hour is billed at its peak, at ${unitHourPrice} a unit.`];
}

function assumptionsOf({ delayMinutes, cooldownReading }: Outcome): string {
  const age = `Metrics are ${delayMinutes} minute${delayMinutes === 1 ? "" : "s"} old`;
  return cooldownReading ? `${age}, and ${COOLDOWNS[cooldownReading]} (${cooldownReading}).` : `${age}.`;
}

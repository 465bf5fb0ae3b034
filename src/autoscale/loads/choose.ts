/** Which of the recorded quantities is the load, which the memory, and which the units held. */

import { loadErrors, type Place } from "../../errors/loads.ts";
import { CPU, MEMORY, UNITS } from "./measures.ts";
import type { Quantity } from "./quantity.ts";

export interface Choices {
  /** The load, in the file's own measure, that one unit carries at 100%. Without it, the load is CPU in percent. */
  readonly unitCapacity?: number;
  /** Those held while percentages were recorded. */
  readonly units?: number;
  readonly column?: string;
  readonly memoryColumn?: string;
  readonly unitsColumn?: string;
}

export interface Chosen {
  readonly load: Quantity;
  readonly memory?: Quantity;
  readonly units?: Quantity;
}

export function choose(all: readonly Quantity[], choices: Choices): Chosen {
  const named = (flag: string, wanted: string | undefined) => {
    if (wanted === undefined) return undefined;
    const found = all.flatMap((quantity) => quantity.named(wanted) ?? []);
    if (found.length === 0) throw loadErrors.noSuchColumn(placeOf(all), flag, wanted, labelsOf(all));
    return only(found, flag);
  };
  const ofMetric = (metric: string) => all.filter((quantity) => quantity.metric === metric);

  const memory = named("--memory-column", choices.memoryColumn) ?? only(ofMetric(MEMORY), "--memory-column");
  const units = named("--units-column", choices.unitsColumn) ?? only(ofMetric(UNITS), "--units-column");
  const isTaken = ({ first }: Quantity) => first === memory?.first || first === units?.first;
  const free = all.filter((quantity) => !isTaken(quantity));
  const hasUnits = units !== undefined || choices.units !== undefined;
  const load = named("--column", choices.column) ?? only(candidates(free, choices, hasUnits), "--column");

  if (!load && choices.unitCapacity !== undefined && all.length === 1) return { load: all[0] as Quantity };
  if (!load) throw loadErrors.noLoad(placeOf(all), labelsOf(all));
  if (choices.unitCapacity === undefined && !hasUnits) {
    const { label } = load.first;
    throw load.metric === CPU
      ? loadErrors.noUnits(placeOf([load]), label)
      : loadErrors.noCapacity(placeOf([load]), label);
  }
  return { load, memory, units };
}

function candidates(
  free: readonly Quantity[],
  { unitCapacity }: Choices,
  hasUnits: boolean,
): readonly Quantity[] {
  const cpu = free.filter(({ metric }) => metric === CPU);
  const others = free.filter(({ metric }) => metric !== CPU);
  const unnamed = others.filter(({ metric }) => metric === undefined);
  if (unitCapacity === undefined && (cpu.length > 0 || hasUnits)) return cpu.length > 0 ? cpu : unnamed;
  // Metrics that are named beside one plain `load` or `value` are there for the rules to read.
  const plain = unnamed.filter(({ first }) => first.name === "" || first.name === "load");
  if (unnamed.length === 1 && plain.length === 1) return plain;
  return others.length > 0 ? others : cpu;
}

function only(quantities: readonly Quantity[], flag: string): Quantity | undefined {
  if (quantities.length > 1)
    throw loadErrors.ambiguousColumn(placeOf(quantities), flag, labelsOf(quantities));
  return quantities[0];
}

function labelsOf(quantities: readonly Quantity[]): string[] {
  return quantities.map(({ first }) => first.label);
}

export function placeOf(quantities: readonly Quantity[]): Place {
  const { file = "", heading } = quantities[0]?.first ?? {};
  return { file, row: heading?.row };
}

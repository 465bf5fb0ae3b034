/** How namespaces divide the CPU time that the process can get. Rates are in cores. */

/** From this load the host counts as overloaded. */
const FULL_LOAD = 0.88;
/** A namespace that uses less does not make the others share. */
const CONTENDER_CORES_MIN = 0.005;
const STEP_DOWN = 0.9;
const STEP_UP = 1.04;
/** Sharing never takes a namespace below this part of its fair share. */
const FAIR_PART_MIN = 0.8;

/** The process over one stretch of time. */
export interface HostUse {
  readonly usedCores: number;
  /** From 0 to 1: how busy the event loop or the machine was, whichever was busier. */
  readonly load: number;
}

/** One namespace over the same stretch. */
export interface Use {
  readonly units: number;
  readonly usedCores: number;
  /** It had to wait for its share. */
  readonly wasHeld: boolean;
}

/** A loop that is always busy on a third of a core has only that third, whoever took the rest. */
function obtainableCores({ usedCores, load }: HostUse): number {
  return load > 0 ? usedCores / load : Number.POSITIVE_INFINITY;
}

function unitsOf(uses: readonly Use[]): number {
  return uses.reduce((units, use) => units + use.units, 0);
}

function contendersOf(uses: readonly Use[]): Use[] {
  return uses.filter(({ usedCores, wasHeld }) => wasHeld || usedCores >= CONTENDER_CORES_MIN);
}

/** What each could have had: what it took and what nobody took, or else its fair share. */
export function availableCores(host: HostUse, uses: readonly Use[]): number[] {
  const obtainable = obtainableCores(host);
  const contenders = new Set(contendersOf(uses));
  const contendingUnits = unitsOf([...contenders]);
  return uses.map((use) => {
    const units = contendingUnits + (contenders.has(use) ? 0 : use.units);
    return Math.max(use.usedCores + obtainable - host.usedCores, (obtainable * use.units) / units);
  });
}

/**
 * The rate that one unit gets next, or infinity if there is enough for all. It sinks while the host is
 * overloaded and rises while it is not, so what a namespace leaves of its share goes to the others.
 */
export function nextCoresPerUnit(current: number, host: HostUse, uses: readonly Use[]): number {
  const contenders = contendersOf(uses);
  if (contenders.length < 2) return Number.POSITIVE_INFINITY;
  const greediest = Math.max(...contenders.map(({ usedCores, units }) => usedCores / units));
  if (host.load < FULL_LOAD) {
    // Far above what anyone takes, it holds nobody back.
    return current > greediest * 2 ? Number.POSITIVE_INFINITY : current * STEP_UP;
  }
  const fair = host.usedCores / unitsOf(contenders);
  return Math.max(Math.min(current, greediest) * STEP_DOWN, fair * FAIR_PART_MIN);
}

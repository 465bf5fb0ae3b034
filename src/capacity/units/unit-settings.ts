/** What the operator decides about messaging units. */

import { MIB } from "../../bytes.ts";
import { unitErrors } from "../../errors/units.ts";
import { readBoolean } from "../../resources/fields.ts";

export interface UnitOptions {
  /** Whether budgets and credits are enforced. They are measured either way. */
  readonly throttle?: boolean;
  /** The CPU time of one messaging unit, in cores: `0.125`, `"1/8"` or `"12.5%"`. 1/16 if left out. */
  readonly unitCpu?: number | string;
  /** The memory of one messaging unit: a number of MiB, or a text such as `"1GiB"`. 128 if left out. */
  readonly unitMemory?: number | string;
  /** How many messaging units all namespaces may have together. Left out, there is no cap. */
  readonly unitPool?: number | string;
}

export interface UnitSettings {
  readonly isEnforced: boolean;
  readonly unitCores: number;
  readonly unitBytes: number;
  /** Infinity without a cap. */
  readonly poolUnits: number;
}

export function readUnitSettings(options: UnitOptions): UnitSettings {
  const { throttle = false, unitCpu = 1 / 16, unitMemory = 128, unitPool } = options;
  return {
    isEnforced: readBoolean("throttle", throttle),
    unitCores: readCores(unitCpu),
    unitBytes: readMib(unitMemory) * MIB,
    poolUnits: unitPool === undefined ? Number.POSITIVE_INFINITY : readPool(unitPool),
  };
}

/** Kubernetes' `125m` is understood too. */
function readCores(value: number | string): number {
  const [, amount, divisor] = /^(\d*\.?\d+)\s*(%|m|\/\s*\d+)?$/.exec(String(value).trim()) ?? [];
  const parts = divisor === "%" ? 100 : divisor === "m" ? 1000 : Number(divisor?.slice(1) ?? 1);
  const cores = Number(amount) / parts;
  if (cores >= 0.001 && cores <= 1) return cores;
  throw unitErrors.badUnitCpu(value);
}

function readMib(value: number | string): number {
  const [, amount, prefix = "m"] = /^(\d*\.?\d+)\s*(?:([mg])i?b?)?$/i.exec(String(value).trim()) ?? [];
  const mib = Number(amount) * (prefix.toLowerCase() === "g" ? 1024 : 1);
  if (mib >= 1 && mib <= 65_536) return mib;
  throw unitErrors.badUnitMemory(value);
}

function readPool(value: number | string): number {
  if (/^[1-9]\d{0,8}$/.test(String(value).trim())) return Number(value);
  throw unitErrors.badUnitPool(value);
}

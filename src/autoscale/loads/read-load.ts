/** Reads a load from a file. */

import { readFile } from "node:fs/promises";
import { MINUTE_MS } from "../setting/values.ts";
import { type Load, UNIT_PERCENT } from "./load.ts";

export interface LoadOptions {
  /** The load, in the file's own measure, that one unit carries at 100%. */
  readonly unitCapacity: number;
}

/** A CSV of a header, then evenly spaced ISO times in UTC, each with a value that holds until the next row. */
export async function readLoad(file: string, { unitCapacity }: LoadOptions): Promise<{ load: Load }> {
  const lines = (await readFile(file, "utf8")).trim().split("\n").slice(1);
  const rows = lines.map((line) => {
    const [time = "", value] = line.split(",");
    return { minute: Math.floor(Date.parse(`${time.replace(" ", "T")}Z`) / MINUTE_MS), value: Number(value) };
  });
  const [first = 0, second = 1] = rows.map(({ minute }) => minute);
  const cpu = new Float64Array((rows.at(-1)?.minute ?? 0) - first + (second - first));
  for (const [index, { minute, value }] of rows.entries()) {
    const end = (rows[index + 1]?.minute ?? Infinity) - first;
    cpu.fill((value * UNIT_PERCENT) / unitCapacity, minute - first, end);
  }
  return { load: { startMs: first * MINUTE_MS, cpu, recorded: [] } };
}

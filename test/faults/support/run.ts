/** What every part shares: its size, its seed and how it prints a figure. */

import { randomInt } from "node:crypto";

/** `npm run test:faults -- --mode short` */
export const isShort = import.meta.env.MODE === "short";

export const sized = (full, short) => (isShort ? short : full);

export const seed = Number(process.env.BUSWAY_SEED ?? (isShort ? 1 : randomInt(2 ** 31)));

export function figure(part: string, text: string) {
  console.log(`${part}: ${text} (seed ${seed})`);
}

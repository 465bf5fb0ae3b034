import { startErrors } from "../errors/host.ts";

/** Asks the system for a port that is free. */
export const ANY_PORT = 0;
const PORT_MAX = 65_535;

/** A port may come as text, from a command line. */
export function readPort(value: unknown): number {
  const isWhole = (typeof value === "number" || typeof value === "string") && /^\d+$/.test(String(value));
  if (!isWhole || Number(value) > PORT_MAX) throw startErrors.badPort(value);
  return Number(value);
}

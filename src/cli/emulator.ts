/** What harnesses expect of the process that stands in for Microsoft's emulator. */

import { existsSync } from "node:fs";
import { emulatorErrors } from "../errors/emulator.ts";
import { readPort } from "../host/ports.ts";

const MOUNTED_CONFIG = "/ServiceBus_Emulator/ConfigFiles/Config.json";

/** Testcontainers for Java waits for these very words. */
export const READY_LINE = "Emulator Service is Successfully Up!";

export function emulatorNotice(isDurable: boolean): string {
  const kept = isDurable ? "" : " Nothing is kept after the stop.";
  return `Emulator mode: any key is accepted, and neither a token nor TLS is needed.${kept}`;
}

/** Compose files pass variables on even when they are empty. */
export function emulatorHttpPort(): number | undefined {
  const text = process.env.EMULATOR_HTTP_PORT?.trim();
  try {
    return text ? readPort(text) : undefined;
  } catch {
    throw emulatorErrors.badHttpPort(text ?? "");
  }
}

/** The file that harnesses put into the emulator's container, if one is there. */
export function mountedConfig(): string | undefined {
  const file = process.env.BUSWAY_MOUNTED_CONFIG || MOUNTED_CONFIG;
  return existsSync(file) ? file : undefined;
}

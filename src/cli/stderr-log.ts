import { createRequire } from "node:module";
import type { Logger } from "pino";
import type { Log } from "../log.ts";

const STDERR = 2;

let logger: Logger | undefined;

/** A quiet start logs nothing, and so never pays for loading pino. */
function loadLogger(): Logger {
  const pino: typeof import("pino") = createRequire(import.meta.url)("pino");
  const destination = pino.destination({ dest: STDERR, sync: true });
  // A log that cannot be written, as on a full disk, must not stop the broker.
  destination.on("error", () => {});
  const formatters = { level: (level: string) => ({ level }) };
  return pino({ base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters }, destination);
}

function logAt(level: keyof Log): Log["info"] {
  return (fields, message) => {
    logger ??= loadLogger();
    logger[level](fields, message);
  };
}

/** One JSON object a line. */
export const stderrLog: Log = { info: logAt("info"), warn: logAt("warn"), error: logAt("error") };

/** Where Busway reports. No key, token or message body is ever passed to it. */
export interface Log {
  info(fields: object, message: string): void;
  warn(fields: object, message: string): void;
  error(fields: object, message: string): void;
}

const WARNING_INTERVAL_MS = 10_000;

/** For what anyone can provoke: each message is logged only now and then. */
export function sparingWarnings(log: Log, clock: { now(): number }): Log["warn"] {
  const warnedAtMs = new Map<string, number>();
  return (fields, message) => {
    const nowMs = clock.now();
    if (nowMs - (warnedAtMs.get(message) ?? -Infinity) < WARNING_INTERVAL_MS) return;
    warnedAtMs.set(message, nowMs);
    log.warn(fields, message);
  };
}

export const silentLog: Log = { info() {}, warn() {}, error() {} };

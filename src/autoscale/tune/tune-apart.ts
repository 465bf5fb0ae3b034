/** Tunes in a process of its own. A thread's CPU time would be metered as the namespaces', and throttle them. */

import { fork } from "node:child_process";
import { createRequire } from "node:module";
import { BuswayError, type ErrorKind } from "../../errors/busway-error.ts";
import { tuningErrors } from "../../errors/tuning.ts";
import type { TuneRequest, Tuning } from "./tuning.ts";

const TIMEOUT_MS = 300_000;

export type Answer = { readonly tuning: Tuning } | { readonly kind: ErrorKind; readonly message: string };

/** The signal ends the process. */
export function tuneApart(request: TuneRequest, signal: AbortSignal): Promise<Tuning> {
  const child = fork(createRequire(import.meta.url).resolve("#tuner"), {
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "inherit", "ipc"],
    timeout: TIMEOUT_MS,
    signal,
  });
  child.send(request);
  return new Promise((resolve, reject) => {
    child.once("message", (answer: Answer) => {
      if ("tuning" in answer) resolve(answer.tuning);
      else reject(new BuswayError(answer.kind, answer.message));
    });
    child.on("error", (error) => reject(signal.aborted ? tuningErrors.stopped() : error));
    child.once("disconnect", () => reject(tuningErrors.stopped()));
  });
}

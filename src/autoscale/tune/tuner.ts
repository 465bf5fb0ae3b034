/** The process that `tuneApart` starts. It answers one request, and ends. */

import { constants, setPriority } from "node:os";
import { BuswayError } from "../../errors/busway-error.ts";
import { tune } from "./tune.ts";
import type { Answer } from "./tune-apart.ts";
import type { TuneRequest } from "./tuning.ts";

setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
process.once("message", (request: TuneRequest) => {
  process.send?.(answer(request), () => process.exit());
});

function answer(request: TuneRequest): Answer {
  try {
    return { tuning: tune(request) };
  } catch (error) {
    if (!(error instanceof BuswayError)) throw error;
    return { kind: error.kind, message: error.message };
  }
}

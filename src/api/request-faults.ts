/** Carries out a fault on a request that has one reply: over HTTP, or to an entity's `$management`. */

import { type Faults, refusalOf } from "../broker/testing/faults.ts";
import type { FaultOperation } from "../broker/testing/terms.ts";
import { testingErrors } from "../errors/testing.ts";

export interface FaultedRequest {
  readonly operation: FaultOperation;
  readonly entity: string;
  /** Aborts when the caller has gone. */
  readonly signal: AbortSignal;
  dropConnection(): void;
}

export async function serveWithFaults<Reply>(
  faults: Faults,
  { operation, entity, signal, dropConnection }: FaultedRequest,
  serve: () => Promise<Reply>,
): Promise<Reply> {
  const fault = faults.take(operation, entity);
  if (!fault) return serve();
  const refusal = refusalOf(fault);
  if (refusal) throw refusal;
  if (fault.kind === "delay") {
    if (await faults.hold(fault.delayMs, signal)) return serve();
    throw testingErrors.holdCutShort();
  }
  if (fault.kind === "lostAcknowledgement") {
    await serve();
    await faults.hold(Number.POSITIVE_INFINITY, signal);
    throw testingErrors.holdCutShort();
  }
  dropConnection();
  throw testingErrors.connectionDropped();
}

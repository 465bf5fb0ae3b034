/** Sorts requests by their result, as Azure's metrics do. */

import type { BuswayError } from "../errors/busway-error.ts";
import type { NamespaceMetrics } from "./namespace-metrics.ts";

/** Pass only the name of a queue or topic that exists, so that clients cannot invent series. */
export function countSuccesses(
  metrics: NamespaceMetrics,
  EntityName: string | undefined,
  count: number,
): void {
  metrics.add("IncomingRequests", count, { EntityName });
  metrics.add("SuccessfulRequests", count, { EntityName, OperationResult: "Success" });
}

export function countRefusal(
  metrics: NamespaceMetrics,
  EntityName: string | undefined,
  error: BuswayError & { readonly throttleCause?: string },
): void {
  metrics.add("IncomingRequests", 1, { EntityName });
  // A failed commit is answered with server-busy too, but more units would not have helped.
  if (error.kind === "serverBusy" && error.cause === undefined) {
    const MessagingErrorSubCode = error.throttleCause;
    metrics.add("ThrottledRequests", 1, { EntityName, OperationResult: "ServerBusy", MessagingErrorSubCode });
  } else if (error.status >= 500 && error.kind !== "notImplemented") {
    metrics.add("ServerErrors", 1, { EntityName, OperationResult: "InternalServerError" });
  } else {
    const OperationResult = error.kind === "quotaExceeded" ? "QuotaExceeded" : "ClientError";
    metrics.add("UserErrors", 1, { EntityName, OperationResult });
  }
}

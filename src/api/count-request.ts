import type { BuswayError } from "../errors/busway-error.ts";
import { countRefusal, countSuccesses } from "../metrics/requests.ts";
import { parseAddress } from "../resources/paths.ts";
import type { ServedNamespace } from "./served-namespace.ts";

/** Counts an answered request under the queue or topic at the address or, without one, under the namespace. */
export function countRequest(namespace: ServedNamespace, address: string, refusal?: BuswayError): void {
  const entityName = entityNameAt(namespace, address);
  if (refusal) countRefusal(namespace.metrics, entityName, refusal);
  else countSuccesses(namespace.metrics, entityName, 1);
}

function entityNameAt(namespace: ServedNamespace, address: string): string | undefined {
  try {
    return namespace.broker.meteredName(parseAddress(namespace.respell(address)).entity);
  } catch {
    // The namespace is being loaded again, or the address cannot be read.
    return undefined;
  }
}

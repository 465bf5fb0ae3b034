/** How AMQP's outcomes map to Service Bus's settlements, and back. */

import { ACCEPTED, type Outcome, RELEASED, rejected } from "../../amqp/delivery-state.ts";
import { type AmqpValue, asFields, asText } from "../../amqp/values.ts";
import type { Settlement } from "../../broker/contract.ts";
import { DESCRIPTION_PROPERTY, REASON_PROPERTY } from "../../broker/dead-letter-reasons.ts";

const DEAD_LETTER_CONDITION = "com.microsoft:dead-letter";
const COMPLETE: Settlement = { kind: "complete" };
const RELEASE: Settlement = { kind: "release" };

/** Java demands the kind of outcome that it sent, and the other SDKs fail on any error in it. */
export const CONFIRMATIONS: Readonly<Record<Settlement["kind"], Outcome>> = {
  complete: ACCEPTED,
  release: RELEASED,
  abandon: { kind: "modified", deliveryFailed: true, undeliverableHere: false, annotations: null },
  defer: { kind: "modified", deliveryFailed: true, undeliverableHere: true, annotations: null },
  deadLetter: rejected(),
};

export function settlementOf(outcome: Outcome | undefined): Settlement {
  switch (outcome?.kind) {
    case "accepted":
      return COMPLETE;
    case "modified":
      return {
        kind: outcome.undeliverableHere ? "defer" : "abandon",
        properties: asFields(outcome.annotations),
      };
    case "rejected": {
      const { error } = outcome;
      const properties = asFields(error?.info);
      // A client that knows nothing of Service Bus gives its reason as the error itself.
      if (!error || error.condition === DEAD_LETTER_CONDITION) return deadLettering(properties);
      return deadLettering(properties, error.condition, error.message || undefined);
    }
    default:
      return RELEASE;
  }
}

/** A reason or description that is not text is left out, since a null there makes the Go SDK panic. */
export function deadLettering(
  properties: Map<string, AmqpValue>,
  reason?: string,
  description?: string,
): Settlement {
  for (const [name, given] of [
    [REASON_PROPERTY, reason],
    [DESCRIPTION_PROPERTY, description],
  ] as const) {
    const text = asText(properties.get(name)) ?? given;
    if (text === undefined) properties.delete(name);
    else properties.set(name, text);
  }
  return { kind: "deadLetter", properties };
}

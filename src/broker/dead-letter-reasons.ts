import type { Amendments } from "../message/amendments.ts";

export const REASON_PROPERTY = "DeadLetterReason";
export const DESCRIPTION_PROPERTY = "DeadLetterErrorDescription";

/** Without a description, an earlier one is removed rather than left beside the new reason. */
export function deadLetterReason(reason: string, description?: string): Amendments {
  return {
    user: new Map([
      [REASON_PROPERTY, reason],
      [DESCRIPTION_PROPERTY, description],
    ]),
  };
}

/** Why the broker itself dead-letters a message, in Azure's words. */
export const reasons = {
  expired: deadLetterReason("TTLExpiredException", "The message expired and was dead lettered."),
  tooManyDeliveries: (count: number) =>
    deadLetterReason(
      "MaxDeliveryCountExceeded",
      `Message could not be consumed after ${count} delivery attempts.`,
    ),
  noSessionId: deadLetterReason(
    "Session id is null.",
    "Session enabled entity doesn't allow a message whose session identifier is null.",
  ),
  tooManyHops: deadLetterReason("MaxTransferHopCountExceeded", "Maximum transfer hop count is exceeded."),
};

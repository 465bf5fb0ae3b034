/** The quotas on the parts of one message. */

import { messagingErrors } from "../errors/messaging.ts";
import type { Quotas } from "../resources/quotas/quotas.ts";
import { QUOTAS } from "../resources/quotas/table.ts";

export function checkIdentifier(quotas: Quotas, name: string, { length }: string | Buffer): void {
  if (quotas.gauges.idLength.admits(length)) return;
  throw quotas.refusal("idLength", length, messagingErrors.identifierTooLong(name, quotas.limits.idLength));
}

export function checkPropertySize(quotas: Quotas, size: number): void {
  if (quotas.gauges.propertySize.admits(size)) return;
  const error = messagingErrors.propertiesTooLarge("an application property", quotas.limits.propertySize);
  throw quotas.refusal("propertySize", size, error);
}

export function checkPropertiesSize(quotas: Quotas, size: number, what = "the message's properties"): void {
  if (quotas.gauges.propertiesSize.admits(size)) return;
  const error = messagingErrors.propertiesTooLarge(what, quotas.limits.propertiesSize);
  throw quotas.refusal("propertiesSize", size, error);
}

export function checkBatchSize(quotas: Quotas, size: number): void {
  if (quotas.gauges.batchSize.admits(size)) return;
  throw quotas.refusal("batchSize", size, messagingErrors.messageTooLarge(size, quotas.limits.batchSize));
}

/** Of a session that a receiver names. It may be older than a lowered quota, so Azure's length always passes. */
export function checkNamedSession(quotas: Quotas, sessionId: string | undefined): void {
  if (sessionId === undefined || sessionId.length <= QUOTAS.idLength.defaults.Premium) return;
  checkIdentifier(quotas, "SessionId", sessionId);
}

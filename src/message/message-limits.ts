import { messagingErrors } from "../errors/messaging.ts";

export const messageLimits = {
  identifierLengthMax: 128,
  propertyBytesMax: 32 * 1024,
  propertiesBytesMax: 64 * 1024,
  batchBytesMax: 1024 * 1024,
  /** In one body. Each costs a step to check, so a large message may not be made of empty ones. */
  sectionsMax: 65_536,
} as const;

export function checkIdentifier(name: string, text: string | Buffer | undefined): void {
  if (text === undefined || text.length <= messageLimits.identifierLengthMax) return;
  throw messagingErrors.identifierTooLong(name, messageLimits.identifierLengthMax);
}

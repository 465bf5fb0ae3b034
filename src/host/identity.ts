/**
 * How the command line tells a running server from whatever has taken a dead one's port, before it sends
 * the admin token there. The secret lasts for one run, and only the server file holds it.
 */

import { createHmac } from "node:crypto";

export const CHALLENGE_HEADER = "busway-challenge";
export const PROOF_HEADER = "busway-proof";

export function identityProof(identitySecret: string, challenge: string): string {
  return createHmac("sha256", identitySecret).update(challenge).digest("hex");
}

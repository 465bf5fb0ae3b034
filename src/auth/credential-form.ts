/** Tells a credential that is meant for Busway from an application's own, by its looks alone. */

import { SERVICE_BUS_AUDIENCE } from "./bearer/openid-issuer.ts";
import { isSas } from "./sas.ts";

/** Nothing is verified: this only chooses who gets to see the header. */
export function isMeantForBusway(authorization: string): boolean {
  if (isSas(authorization)) return true;
  const payload = /^Bearer +[\w-]+\.([\w-]+)\./i.exec(authorization)?.[1] ?? "";
  return Buffer.from(payload, "base64url").includes(`"${SERVICE_BUS_AUDIENCE}`);
}

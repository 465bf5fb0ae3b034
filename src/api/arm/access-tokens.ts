/** The API takes the admin token, or a token that was issued for it to a tool that must sign in. */

import { createHmac } from "node:crypto";
import { decodeJwt, SignJWT } from "jose";
import { verifyJwt } from "../../auth/bearer/jwt.ts";
import { armErrors } from "../../errors/arm.ts";
import { DEFAULT_SUBSCRIPTION_ID } from "../../resources/placement.ts";
import type { ArmHost } from "./call.ts";

export const LIFETIME_SECONDS = 3600;
export const AUDIENCE = "https://management.azure.com";
const ISSUER = "busway-resource-manager";
const ALGORITHM = "HS256";

/** It changes with the admin token, so rotating that one revokes all of these. */
const signingKey = (adminToken: string) => createHmac("sha256", adminToken).update(ISSUER).digest();

/** With an `oid`, Terraform has no need to ask Microsoft Graph who it is. */
export function issueToken({ adminToken, realClock }: ArmHost, tenantId: string, clientId: string) {
  const iat = Math.floor(realClock.now() / 1000);
  const identity = { oid: DEFAULT_SUBSCRIPTION_ID, tid: tenantId, appid: clientId, idtyp: "app" };
  return new SignJWT({ iss: ISSUER, aud: AUDIENCE, iat, exp: iat + LIFETIME_SECONDS, ...identity })
    .setProtectedHeader({ alg: ALGORITHM, typ: "JWT" })
    .sign(signingKey(adminToken.current));
}

/** The name that the activity log gives the token's holder. */
export async function callerOf(token: string, { adminToken, realClock }: ArmHost): Promise<string> {
  if (await adminToken.matches(token)) return "admin";
  if (token === "") throw armErrors.noToken();

  // While the admin token's file is unusable, the token last seen there signs nothing.
  const { current } = adminToken;
  if (!(await adminToken.matches(current))) throw armErrors.wrongToken();
  await verifyJwt(token, {
    issuer: ISSUER,
    audience: AUDIENCE,
    algorithms: [ALGORITHM],
    nowMs: realClock.now(),
    keyFor: () => signingKey(current),
  }).catch(() => Promise.reject(armErrors.wrongToken()));
  return String(decodeJwt(token).appid);
}

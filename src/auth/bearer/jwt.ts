/** Checks JSON Web Tokens with jose, which is loaded when the first one comes. */

import type { JWTVerifyGetKey } from "jose";
import { credentialErrors } from "../../errors/access.ts";
import { BuswayError } from "../../errors/busway-error.ts";

/** An issuer's clock may be a little ahead of ours. Expiry gets no such grace. */
const NOT_BEFORE_GRACE_SECONDS = 300;

export interface JwtClaims {
  readonly roles: unknown;
  readonly expiresAtMs: number;
}

export interface JwtRequirements {
  readonly issuer: string;
  readonly audience: string;
  readonly algorithms: string[];
  readonly nowMs: number;
  readonly keyFor: JWTVerifyGetKey;
}

/** Not yet verified: good only for choosing whose keys to check the token with. */
export async function claimedIssuer(token: string): Promise<string | undefined> {
  const { decodeJwt } = await import("jose");
  try {
    return decodeJwt(token).iss;
  } catch {
    throw credentialErrors.unrecognized();
  }
}

export async function verifyJwt(token: string, requirements: JwtRequirements): Promise<JwtClaims> {
  const { jwtVerify, errors } = await import("jose");
  const { issuer, audience, algorithms, nowMs, keyFor } = requirements;
  const expired = (seconds = 0) => credentialErrors.expired(Math.max(0, seconds * 1000));
  try {
    const { payload } = await jwtVerify(token, keyFor, {
      issuer,
      // Entra writes the audience with or without a closing slash, as the client asked for it.
      audience: [audience, `${audience}/`],
      algorithms,
      requiredClaims: ["exp"],
      currentDate: new Date(nowMs),
      clockTolerance: NOT_BEFORE_GRACE_SECONDS,
    });
    const expiresAtMs = Math.floor(Number(payload.exp) * 1000);
    if (nowMs >= expiresAtMs) throw expired(payload.exp);
    return { roles: payload.roles, expiresAtMs };
  } catch (error) {
    if (error instanceof BuswayError) throw error;
    if (error instanceof errors.JWTExpired) throw expired(error.payload.exp);
    if (!(error instanceof errors.JWTClaimValidationFailed)) throw credentialErrors.invalidSignature();
    if (error.claim === "aud") throw credentialErrors.wrongAudience(audience);
    throw credentialErrors.invalidClaim(error.claim);
  }
}

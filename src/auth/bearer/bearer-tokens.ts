/** The bearer tokens of one namespace: those that Busway issues, and those of an OpenID issuer. */

import { createHmac } from "node:crypto";
import { credentialErrors } from "../../errors/access.ts";
import { barePath } from "../../resources/paths.ts";
import type { Clock } from "../../time/clock.ts";
import { DAY_MS, HOUR_MS } from "../../time/units.ts";
import type { Grant } from "../authenticator.ts";
import { claimedIssuer, type JwtClaims, verifyJwt } from "./jwt.ts";
import { type OpenIdIssuer, SERVICE_BUS_AUDIENCE } from "./openid-issuer.ts";
import { findRole, formatAssignment, parseAssignments, roleGrant } from "./roles.ts";

const OWN_ISSUER = "busway";
const OWN_ALGORITHM = "HS256";
const LIFETIME_MS_DEFAULT = HOUR_MS;
const LIFETIME_DAYS_MAX = 366;
const ENTITY_LENGTH_MAX = 512;

export interface BearerOptions {
  readonly namespaceName: string;
  /** Only the default namespace takes an OpenID role that names no namespace. */
  readonly isDefaultNamespace: boolean;
  /**
   * Random text that the host keeps. Changing it revokes every token issued so far, on open connections
   * too. It must be a new one for a namespace that is deleted and made again.
   */
  secret(): string;
  readonly openId?: OpenIdIssuer;
  readonly realClock: Clock;
}

export interface TokenRequest {
  /** Owner, Sender or Receiver, in any case. */
  readonly role: string;
  /** A queue, topic or subscription. Left out, the token is for the whole namespace. */
  readonly entity?: string;
  /** An hour if left out. */
  readonly lifetimeMs?: number;
}

export interface IssuedToken {
  readonly token: string;
  readonly expiresAtMs: number;
}

export interface BearerTokens {
  issue(request: TokenRequest): Promise<IssuedToken>;
  verify(token: string): Promise<Grant>;
}

export function createBearerTokens(options: BearerOptions): BearerTokens {
  const { realClock, openId } = options;
  const namespace = options.namespaceName.toLowerCase();
  const signingKey = (secret: string) => createHmac("sha256", secret).update(`bearer ${namespace}`).digest();

  function grant({ roles, expiresAtMs }: JwtClaims, isRevoked: () => boolean): Grant {
    const assignments = parseAssignments(roles).filter((assignment) =>
      assignment.namespace === undefined ? options.isDefaultNamespace : assignment.namespace === namespace,
    );
    if (assignments.length === 0) throw credentialErrors.noRole(namespace);
    const isInForce = () => realClock.now() < expiresAtMs && !isRevoked();
    return { ...roleGrant(assignments, expiresAtMs, isInForce), isRevoked };
  }

  async function verifyOwn(token: string): Promise<Grant> {
    const secret = options.secret();
    const claims = await verifyJwt(token, {
      issuer: OWN_ISSUER,
      audience: SERVICE_BUS_AUDIENCE,
      algorithms: [OWN_ALGORITHM],
      nowMs: realClock.now(),
      keyFor: () => signingKey(secret),
    });
    return grant(claims, () => options.secret() !== secret);
  }

  return {
    async issue({ role: roleName, entity, lifetimeMs = LIFETIME_MS_DEFAULT }) {
      const role = findRole(roleName);
      if (!role) throw credentialErrors.unknownRole(roleName);
      if (!(lifetimeMs >= 1000 && lifetimeMs <= LIFETIME_DAYS_MAX * DAY_MS)) {
        throw credentialErrors.badLifetime(LIFETIME_DAYS_MAX);
      }
      const roles = [formatAssignment(role, namespace, entity === undefined ? "" : entityScope(entity))];
      const { SignJWT } = await import("jose");
      const nowMs = realClock.now();
      const iat = Math.floor(nowMs / 1000);
      const exp = Math.ceil((nowMs + lifetimeMs) / 1000);
      const token = await new SignJWT({ iss: OWN_ISSUER, aud: SERVICE_BUS_AUDIENCE, iat, exp, roles })
        .setProtectedHeader({ alg: OWN_ALGORITHM, typ: "JWT" })
        .sign(signingKey(options.secret()));
      return { token, expiresAtMs: exp * 1000 };
    },

    async verify(token) {
      const issuer = await claimedIssuer(token);
      if (issuer === OWN_ISSUER) return verifyOwn(token);
      if (!openId?.isNamedBy(issuer)) throw credentialErrors.untrustedIssuer();
      return grant(await openId.verify(token), () => false);
    },
  };
}

/** An empty name is refused, lest a script with an unset variable get the whole namespace. */
function entityScope(entity: string): string {
  const path = barePath(entity);
  if (path === "" || path.length > ENTITY_LENGTH_MAX)
    throw credentialErrors.badEntityScope(ENTITY_LENGTH_MAX);
  return path;
}

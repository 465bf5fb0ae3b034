import { credentialErrors } from "../errors/access.ts";
import type { AuthorizationRule, NamespaceDescription } from "../resources/descriptions.ts";
import { QUOTAS } from "../resources/quotas/table.ts";
import type { Clock } from "../time/clock.ts";
import type { Authenticator, Grant } from "./authenticator.ts";
import type { BearerTokens } from "./bearer/bearer-tokens.ts";
import { KeyGrant, type ProvenKey } from "./key-grant.ts";
import { isSameSecret } from "./same-secret.ts";
import { isSas, parseSas, sasSignature } from "./sas.ts";

/** An Entra token that lists 200 groups, the most it may, is about 12,000 characters. */
export const CREDENTIAL_LENGTH_MAX = 16_384;
const ENTITY_NAME_LENGTH_MAX = QUOTAS.pathLength.max ?? Infinity;
const BEARER_USER = "$jwt";
const JWT = /^(?:Bearer +)?([\w-]+\.[\w-]+\.[\w-]*)$/i;

export interface AuthenticatorOptions {
  namespace(): NamespaceDescription;
  /** The rules of the queue or topic at this lower-case path; none if there is no such entity. */
  entityRules(path: string): readonly AuthorizationRule[];
  readonly realClock: Clock;
  /** Left out, every bearer token is refused. */
  readonly bearer?: Pick<BearerTokens, "verify">;
}

export function createAuthenticator(options: AuthenticatorOptions): Authenticator {
  const { realClock, bearer } = options;

  /** Made apart from `findKey`, or each grant would keep its token in memory. */
  function rulesOf(owner: string) {
    return () => (owner === "" ? options.namespace().authorizationRules : options.entityRules(owner));
  }

  function findKey(owner: string, ruleName: string, proves: (key: string) => boolean): ProvenKey | undefined {
    const rules = rulesOf(owner);
    const rule = rules().find(({ name }) => name.toLowerCase() === ruleName.toLowerCase());
    if (!rule) return undefined;
    const key = [rule.primaryKey, rule.secondaryKey].find((key) => key !== "" && proves(key));
    return key === undefined ? undefined : { owner, rules, ruleName: rule.name, key };
  }

  function checkSas(token: string): Grant {
    const { keyName, scope, expiresAtMs, signedText, signature } = parseSas(token);
    const isSigner = (key: string) => isSameSecret(signature, sasSignature(signedText, key));
    for (const owner of possibleOwners(scope)) {
      const proven = findKey(owner, keyName, isSigner);
      if (!proven) continue;
      if (realClock.now() >= expiresAtMs) throw credentialErrors.expired(expiresAtMs);
      return new KeyGrant(proven, scope, expiresAtMs, realClock);
    }
    // An unknown rule reads like a wrong key, so that nobody can probe for the names of rules or entities.
    throw credentialErrors.invalidSignature();
  }

  function checkBearer(token: string): Promise<Grant> {
    const jwt = JWT.exec(token)?.[1];
    if (!jwt) throw credentialErrors.unrecognized();
    if (!bearer) throw credentialErrors.untrustedIssuer();
    return bearer.verify(jwt);
  }

  return {
    async token(text) {
      const token = withinLimit(text).trim();
      return isSas(token) ? checkSas(token) : checkBearer(token);
    },

    async password(user, password) {
      withinLimit(password);
      if (withinLimit(user) === BEARER_USER) return checkBearer(password.trim());
      const proven = findKey("", user, (key) => isSameSecret(password, key));
      if (!proven) throw credentialErrors.wrongPassword();
      return new KeyGrant(proven, "", Infinity, realClock);
    },
  };
}

function withinLimit(credential: string): string {
  if (credential.length > CREDENTIAL_LENGTH_MAX) throw credentialErrors.tooLong(CREDENTIAL_LENGTH_MAX);
  return credential;
}

/** The namespace, then every leading part of the scope: it may name a subscription or a subqueue. */
function* possibleOwners(scope: string): Generator<string> {
  yield "";
  for (let end = 1; end <= Math.min(scope.length, ENTITY_NAME_LENGTH_MAX); end++) {
    if (end === scope.length || scope[end] === "/") yield scope.slice(0, end);
  }
}

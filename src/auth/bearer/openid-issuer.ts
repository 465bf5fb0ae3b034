import { credentialErrors } from "../../errors/access.ts";
import type { Log } from "../../log.ts";
import type { Clock } from "../../time/clock.ts";
import { HOUR_MS, MINUTE_MS } from "../../time/units.ts";
import { type JwtClaims, verifyJwt } from "./jwt.ts";
import { discoverKeys, type IssuerKeys, isProtectedUrl, withoutClosingSlash } from "./openid-discovery.ts";

/** What the SDKs ask a `TokenCredential` for. */
export const SERVICE_BUS_AUDIENCE = "https://servicebus.azure.net";

export const KEYS_FRESH_MS = 10 * MINUTE_MS;
/** Old keys carry clients through an outage of the issuer, but not for ever: one may have been withdrawn. */
export const KEYS_USABLE_MS = 6 * HOUR_MS;
/** Anyone can send a token with an unknown key, and must not make us flood the issuer. */
export const FETCH_INTERVAL_MS_MIN = 10_000;

const ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"];

export interface OpenIdOptions {
  readonly url: string;
  readonly audience?: string;
  readonly realClock: Clock;
  readonly log: Log;
}

/** The issuer that the operator names, shared by all namespaces. It is first contacted when a token needs it. */
export class OpenIdIssuer {
  readonly #url: string;
  readonly #audience: string;
  readonly #realClock: Clock;
  readonly #log: Log;
  #keys: IssuerKeys | undefined;
  #fetchedAtMs = -Infinity;
  #triedAtMs = -Infinity;
  #fetching: Promise<void> | undefined;

  constructor({ url, audience = SERVICE_BUS_AUDIENCE, realClock, log }: OpenIdOptions) {
    if (!isProtectedUrl(url)) throw credentialErrors.badIssuerUrl(url);
    this.#url = withoutClosingSlash(url);
    this.#audience = withoutClosingSlash(audience);
    this.#realClock = realClock;
    this.#log = log;
  }

  isNamedBy(issuerClaim: unknown): boolean {
    return typeof issuerClaim === "string" && withoutClosingSlash(issuerClaim) === this.#url;
  }

  async verify(token: string): Promise<JwtClaims> {
    const keys = await this.#keysNoOlderThan(KEYS_FRESH_MS);
    return verifyJwt(token, {
      issuer: keys.issuer,
      audience: this.#audience,
      algorithms: ALGORITHMS,
      nowMs: this.#realClock.now(),
      keyFor: async (header, input) => {
        try {
          return await keys.keyFor(header, input);
        } catch {
          // The issuer may have begun to sign with a new key.
          const latest = await this.#keysNoOlderThan(0);
          return latest.keyFor(header, input);
        }
      },
    });
  }

  async #keysNoOlderThan(ageMs: number): Promise<IssuerKeys> {
    const nowMs = this.#realClock.now();
    if (nowMs - this.#fetchedAtMs >= ageMs) {
      if (Math.abs(nowMs - this.#triedAtMs) >= FETCH_INTERVAL_MS_MIN) {
        this.#triedAtMs = nowMs;
        this.#fetching = this.#fetch();
      }
      await this.#fetching;
    }
    if (!this.#keys || nowMs - this.#fetchedAtMs >= KEYS_USABLE_MS)
      throw credentialErrors.issuerUnavailable();
    return this.#keys;
  }

  async #fetch(): Promise<void> {
    try {
      this.#keys = await discoverKeys(this.#url, this.#realClock);
      this.#fetchedAtMs = this.#realClock.now();
    } catch (error) {
      // fetch() says only "fetch failed", and keeps the reason in the cause.
      const reason = String(error instanceof Error ? (error.cause ?? error) : error);
      this.#log.warn({ issuer: this.#url, reason }, "Cannot fetch the OpenID issuer's signing keys");
    }
  }
}

import { createSecureContext, type SecureContext } from "node:tls";
import type { Clock } from "../../time/clock.ts";
import { DAY_MS } from "../../time/units.ts";
import type { Authority } from "./authority.ts";
import { keyPem, newParty, type Party, serverExtensions, signCertificate } from "./x509.ts";

export const CERTIFICATE_LIFETIME_MS = 30 * DAY_MS;
const RENEWAL_AGE_MS = CERTIFICATE_LIFETIME_MS / 2;
const CACHED_NAMES_MAX = 256;
const HOST_NAME = /^(?=.{1,253}$)[\w-]{1,63}(?:\.[\w-]{1,63})*$/;

export function isHostName(text: string): boolean {
  return HOST_NAME.test(text);
}

/** An empty list of authorities spares OpenSSL from loading the public ones, which a server never uses. */
export function serverContext(cert: string, key: string): SecureContext {
  return createSecureContext({ cert, key, ca: [] });
}

/**
 * The server certificates of one authority. Each is signed when a client first asks for its name, because
 * verifiers refuse the wildcard `*.localhost`. Their key never leaves memory.
 */
export class IssuedCertificates {
  readonly #authority: Authority;
  readonly #realClock: Clock;
  readonly #issued = new Map<string, { context: SecureContext; issuedAtMs: number }>();
  #server: Party | undefined;

  constructor(authority: Authority, realClock: Clock) {
    this.#authority = authority;
    this.#realClock = realClock;
  }

  /** The name is in lower case. Without one that the authority may sign, the answer is for its own hosts. */
  contextFor(serverName = ""): SecureContext {
    const isSubdomain = this.#authority.hosts.some((host) => serverName.endsWith(`.${host}`));
    const name = isSubdomain && isHostName(serverName) ? serverName : "";
    const nowMs = this.#realClock.now();
    const cached = this.#issued.get(name);
    if (cached && nowMs >= cached.issuedAtMs && nowMs < cached.issuedAtMs + RENEWAL_AGE_MS)
      return cached.context;

    if (this.#issued.size >= CACHED_NAMES_MAX) this.#issued.clear();
    const context = this.#issue(name === "" ? this.#authority.hosts : [name], nowMs);
    this.#issued.set(name, { context, issuedAtMs: nowMs });
    return context;
  }

  #issue(hosts: readonly string[], nowMs: number): SecureContext {
    this.#server ??= newParty("Busway server");
    const certificate = signCertificate({
      subject: this.#server,
      issuer: this.#authority.issuer,
      extensions: serverExtensions(hosts),
      nowMs,
      expiresAtMs: nowMs + CERTIFICATE_LIFETIME_MS,
    });
    return serverContext(certificate + this.#authority.issuerPem, keyPem(this.#server));
  }
}

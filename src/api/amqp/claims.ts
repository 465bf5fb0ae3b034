import { IncomingLink } from "../../amqp/incoming-link.ts";
import { limits } from "../../amqp/limits.ts";
import type { Link } from "../../amqp/link.ts";
import type { Grant } from "../../auth/authenticator.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import type { Right } from "../../resources/descriptions.ts";
import { pathKey } from "../../resources/paths.ts";
import type { Clock, Timer } from "../../time/clock.ts";

/** One for each link, and one for its `$management`. */
const GRANTS_MAX = 10_000;
/** Each heartbeat brings a review, so a later expiry needs no timer yet. */
const REVIEW_MS_MAX = limits.idleTimeoutMs / 2;

/** A path, and the rights of which any one will do. */
export interface Need {
  readonly path: string;
  readonly rights: readonly Right[];
  /** Each request on the link is checked too, and is answered with its refusal. */
  readonly isCheckedOnUse?: true;
}

/** What one connection has shown that it may do, and the links that depend on it. */
export class Claims {
  hasHadGrant = false;
  readonly #realClock: Clock;
  readonly #onFirstGrant: () => void;
  /** By audience: a later token for the same one replaces the earlier. */
  readonly #grants = new Map<string, Grant>();
  readonly #guarded = new Map<Link, readonly Need[]>();
  #expiry: { readonly atMs: number; readonly timer: Timer } | undefined;
  #isClosed = false;

  constructor(realClock: Clock, onFirstGrant: () => void) {
    this.#realClock = realClock;
    this.#onFirstGrant = onFirstGrant;
  }

  /** What its links reach. */
  get paths(): string[] {
    return [...this.#guarded.values()].flat().map(({ path }) => path);
  }

  needsOf(link: Link): readonly Need[] {
    return this.#guarded.get(link) ?? [];
  }

  put(audience: string, grant: Grant): void {
    if (this.#isClosed) return;
    const key = pathKey(audience);
    if (!this.#grants.has(key) && this.#grants.size >= GRANTS_MAX)
      throw messagingErrors.tooMany("tokens", GRANTS_MAX);
    const isReplacement = this.#grants.has(key);
    this.#grants.set(key, grant);
    if (!this.hasHadGrant) {
      this.hasHadGrant = true;
      this.#onFirstGrant();
    }
    // The new token may give less than the one that it replaces.
    if (isReplacement) this.#closeUnauthorized((path) => key === "" || pathKey(path).startsWith(key));
    this.#reviewAt(grant.expiresAtMs);
  }

  putIfNone(audience: string, grant: Grant): void {
    if (!this.#grants.has(pathKey(audience))) this.put(audience, grant);
  }

  allows(need: Need): boolean {
    return this.#meets(need);
  }

  require(need: Need): void {
    if (!this.#meets(need)) throw refusalOf(need);
  }

  /** Checks the needs now, and closes the link when they are no longer met. */
  guard(link: Link, ...needs: Need[]): void {
    for (const need of needs) this.require(need);
    this.#guarded.set(link, needs);
    link.whenClosed(() => this.#guarded.delete(link));
  }

  /** Call when keys may have changed. A receiver is closed at once, since it need not speak to be served. */
  reviewKeys(): void {
    for (const [link, needs] of [...this.#guarded]) {
      const unmet = needs.find((need) => !need.isCheckedOnUse && !this.#meets(need));
      if (!unmet) continue;
      if (link instanceof IncomingLink) link.revoke(refusalOf(unmet));
      else link.close(refusalOf(unmet));
    }
  }

  /** Call when time has passed. */
  review(): void {
    this.#expiry?.timer.cancel();
    this.#expiry = undefined;
    let nextMs = Number.POSITIVE_INFINITY;
    for (const [audience, { expiresAtMs }] of this.#grants) {
      if (expiresAtMs <= this.#realClock.now()) this.#grants.delete(audience);
      else nextMs = Math.min(nextMs, expiresAtMs);
    }
    this.#reviewAt(nextMs);
    this.#closeUnauthorized(() => true);
  }

  close(): void {
    this.#isClosed = true;
    this.#expiry?.timer.cancel();
    this.#grants.clear();
  }

  #reviewAt(atMs: number): void {
    if (atMs > this.#realClock.now() + REVIEW_MS_MAX) return;
    if (atMs >= (this.#expiry?.atMs ?? Number.POSITIVE_INFINITY)) return;
    this.#expiry?.timer.cancel();
    this.#expiry = { atMs, timer: this.#realClock.at(atMs, () => this.review()) };
  }

  #closeUnauthorized(isAffected: (path: string) => boolean): void {
    for (const [link, needs] of [...this.#guarded]) {
      const unmet = needs.find((need) => isAffected(need.path) && !this.#meets(need));
      if (unmet) link.close(refusalOf(unmet));
    }
  }

  #meets({ path, rights }: Need): boolean {
    // A token counts for its audience and what lies under it, so only the path's leading parts are tried.
    const key = pathKey(path);
    for (let end = key.length; ; end = Math.max(key.lastIndexOf("/", end - 1), 0)) {
      const grant = this.#grants.get(key.slice(0, end));
      if (grant && rights.some((right) => grant.allows(path, right))) return true;
      if (end === 0) return false;
    }
  }
}

function refusalOf({ path, rights }: Need) {
  return messagingErrors.missingClaim(rights.join(","), path);
}

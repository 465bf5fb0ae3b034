import type { AuthorizationRule, Right } from "../resources/descriptions.ts";
import { pathKey } from "../resources/paths.ts";
import type { Clock } from "../time/clock.ts";
import type { Grant } from "./authenticator.ts";
import { belongsTo, covers, includesRight } from "./scope.ts";

/** A key that a client has shown it holds. */
export interface ProvenKey {
  /** The path key of the queue or topic that has the rule; empty for the namespace. */
  readonly owner: string;
  /** The owner's rules as they are now. */
  rules(): readonly AuthorizationRule[];
  readonly ruleName: string;
  readonly key: string;
}

/** Follows its rule: it loses a right when the rule does, and all of them when its key goes. */
export class KeyGrant implements Grant {
  readonly expiresAtMs: number;
  readonly #proven: ProvenKey;
  readonly #scope: string;
  readonly #realClock: Clock;

  constructor(proven: ProvenKey, scope: string, expiresAtMs: number, realClock: Clock) {
    this.expiresAtMs = expiresAtMs;
    this.#proven = proven;
    this.#scope = scope;
    this.#realClock = realClock;
  }

  allows(path: string, right: Right, signedPath = path): boolean {
    if (!covers(this.#scope, pathKey(signedPath))) return false;
    if (!belongsTo(this.#proven.owner, pathKey(path))) return false;
    return this.#realClock.now() < this.expiresAtMs && this.#hasRight(right);
  }

  isRevoked(right: Right): boolean {
    return !this.#hasRight(right);
  }

  #hasRight(right: Right): boolean {
    const { ruleName, key } = this.#proven;
    const rule = this.#proven.rules().find(({ name }) => name === ruleName);
    // Either slot will do: Azure's way to rotate moves the primary key to the secondary first.
    if (!rule || (rule.primaryKey !== key && rule.secondaryKey !== key)) return false;
    return includesRight(rule.rights, right);
  }
}

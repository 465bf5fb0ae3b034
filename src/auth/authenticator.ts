import type { Right } from "../resources/descriptions.ts";

/** What a checked credential may do. */
export interface Grant {
  /** Real time; `Infinity` for a key given as a password. */
  readonly expiresAtMs: number;
  /**
   * False once the grant has expired, or its key has been rotated or deleted. Paths are bare.
   * `signedPath` is a longer path that a signature may name in the entity's stead, such as `orders/messages`.
   */
  allows(path: string, right: Right, signedPath?: string): boolean;
  /** Whether it has been revoked, or its key has gone or lost the right, expired or not. */
  isRevoked?(right: Right): boolean;
}

/** Checks credentials for one namespace. A bad one is rejected with an `unauthorized` error. */
export interface Authenticator {
  /** What a client that shows no credential may do, if anything. */
  readonly anonymous?: Grant;
  /** A shared access signature or a bearer token, told apart by its text. */
  token(token: string): Promise<Grant>;
  /** SASL PLAIN: a rule's name and key, or `$jwt` and a bearer token. */
  password(user: string, password: string): Promise<Grant>;
}

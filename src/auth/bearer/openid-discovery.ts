/** Fetches an OpenID issuer's signing keys, within limits of time and size. */

import type { JSONWebKeySet, JWTVerifyGetKey } from "jose";
import type { Clock } from "../../time/clock.ts";
import { isLoopback } from "../loopback.ts";

export const DISCOVERY_MS_MAX = 5_000;
const DOCUMENT_BYTES_MAX = 1024 * 1024;

export interface IssuerKeys {
  /** The issuer's name exactly as its tokens state it. */
  readonly issuer: string;
  readonly keyFor: JWTVerifyGetKey;
}

/** Whoever could change the keys on their way here could sign tokens. */
export function isProtectedUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname } = new URL(text);
  return protocol === "https:" || (protocol === "http:" && isLoopback(hostname));
}

export function withoutClosingSlash(url: string): string {
  return url.endsWith("/") ? url.slice(0, -1) : url;
}

/** The URL has no closing slash. The text of a failure is meant for the operator's log. */
export async function discoverKeys(url: string, realClock: Clock): Promise<IssuerKeys> {
  const { createLocalJWKSet } = await import("jose");
  const deadline = new AbortController();
  const timer = realClock.at(realClock.now() + DISCOVERY_MS_MAX, () =>
    deadline.abort(new Error(`no answer within ${DISCOVERY_MS_MAX} ms`)),
  );
  try {
    const { issuer, jwks_uri: keysUrl } = await fetchJson<{ issuer?: unknown; jwks_uri?: unknown }>(
      `${url}/.well-known/openid-configuration`,
      deadline.signal,
    );
    if (typeof issuer !== "string" || withoutClosingSlash(issuer) !== url) {
      throw new Error("the discovery document names another issuer");
    }
    if (typeof keysUrl !== "string" || !isProtectedUrl(keysUrl)) {
      throw new Error("the discovery document has no https jwks_uri");
    }
    return { issuer, keyFor: createLocalJWKSet(await fetchJson<JSONWebKeySet>(keysUrl, deadline.signal)) };
  } finally {
    timer.cancel();
  }
}

async function fetchJson<Document>(url: string, signal: AbortSignal): Promise<Document> {
  const response = await fetch(url, { signal, redirect: "error", headers: { accept: "application/json" } });
  const chunks: Uint8Array[] = [];
  let sizeBytes = 0;
  for await (const chunk of response.body ?? []) {
    sizeBytes += chunk.length;
    if (sizeBytes > DOCUMENT_BYTES_MAX) throw new Error(`${url} is over ${DOCUMENT_BYTES_MAX} bytes`);
    chunks.push(chunk);
  }
  if (!response.ok) throw new Error(`${url} answered with status ${response.status}`);
  return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
}

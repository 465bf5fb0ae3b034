/** The text of a shared access signature. */

import { createHmac } from "node:crypto";
import { unescape as unescapeText } from "node:querystring";
import { credentialErrors } from "../errors/access.ts";
import { barePath, pathKey } from "../resources/paths.ts";

const PREFIX = /^SharedAccessSignature +/i;

// Azure's samples often sign `host/path` with no scheme. A bare word is refused rather than read as a
// host, which would turn a token meant for one queue into one for the whole namespace.
const ORIGIN = /^(?:[a-z][a-z0-9+.-]*:\/\/[^/]*|localhost(?=\/|$)|[^/.:]*[.:][^/]*)/i;

export interface Sas {
  readonly keyName: string;
  /** The path key that the token covers; empty for the whole namespace. */
  readonly scope: string;
  readonly expiresAtMs: number;
  /** `sr` and `se` exactly as transmitted: the SDKs differ in how they escape them. */
  readonly signedText: string;
  readonly signature: string;
}

export interface SasRequest {
  /** The URL of the namespace or of an entity. */
  readonly resource: string;
  readonly keyName: string;
  readonly key: string;
  readonly expiresAtMs: number;
}

export function signSas({ resource, keyName, key, expiresAtMs }: SasRequest): string {
  const sr = encodeURIComponent(resource);
  const se = Math.floor(expiresAtMs / 1000);
  const sig = encodeURIComponent(sasSignature(`${sr}\n${se}`, key));
  return `SharedAccessSignature sr=${sr}&sig=${sig}&se=${se}&skn=${encodeURIComponent(keyName)}`;
}

/** The HMAC key is the key's text, although that text looks like base64. */
export function sasSignature(signedText: string, key: string): string {
  return createHmac("sha256", key).update(signedText).digest("base64");
}

export function isSas(token: string): boolean {
  return PREFIX.test(token);
}

export function parseSas(token: string): Sas {
  const fields = token.replace(PREFIX, "").split("&");
  const sr = onlyField(fields, "sr");
  const se = onlyField(fields, "se");
  if (!/^\d{1,19}$/.test(se)) throw credentialErrors.malformedSas("se");
  return {
    keyName: unescapeText(onlyField(fields, "skn")),
    scope: scopeOf(unescapeText(sr)),
    expiresAtMs: Number(se) * 1000,
    signedText: `${sr}\n${se}`,
    signature: unescapeText(onlyField(fields, "sig")),
  };
}

function onlyField(fields: readonly string[], name: string): string {
  const [field, repeated] = fields.filter((text) => text.startsWith(`${name}=`));
  const value = field?.slice(name.length + 1);
  if (!value || repeated) throw credentialErrors.malformedSas(name);
  return value;
}

function scopeOf(resource: string): string {
  const [url = ""] = resource.split("?", 1);
  if (!ORIGIN.test(url)) throw credentialErrors.malformedSas("sr");
  return pathKey(barePath(url.replace(ORIGIN, "")));
}

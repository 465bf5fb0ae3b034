/** The exposed service: where a sender's request goes within it, and what the service is told. */

import type { IncomingMessage } from "node:http";
import { unescape as unescapeText } from "node:querystring";
import { exposeErrors } from "../../errors/expose.ts";
import { endToEnd } from "../../relay/headers.ts";
import type { Headers } from "./client-socket.ts";

/** A service, or a proxy before it, may route by these or trust them. So none is taken from a sender. */
const ROUTING_HEADER =
  /^(?:forwarded|proxy|x[-_]forwarded[-_].*|x[-_]original[-_].*|x[-_](?:rewrite[-_]url|real[-_]ip|host))$/i;
/** Each leg has a handshake of its own. */
const HANDSHAKE_HEADER = /^sec-websocket-(?:key|version|extensions)$/i;

/** Takes `3000` and `localhost:3000` too. */
export function readTarget(text: string): URL {
  const authority = text.trim().replace(/^:?(?=\d+(?:\/|$))/, "localhost:");
  const address = authority.includes("://") ? authority.replace(/^ws/i, "http") : `http://${authority}`;
  const url = /^https?:\/\/[^/]/i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  if (!url || url.username || url.password || url.search || url.hash) throw exposeErrors.badTarget();
  return url;
}

export class Service {
  readonly url: URL;
  /** These two have no closing slash. */
  readonly #basePath: string;
  readonly #publicPath: string;
  readonly #namePattern: RegExp;

  constructor(url: URL, name: string) {
    this.url = url;
    this.#basePath = url.pathname.replace(/\/+$/, "");
    this.#publicPath = `/${name}`;
    this.#namePattern = new RegExp(`^(?:/+[^/]+){${name.split("/").length}}`);
  }

  /** The path and query at the service. Undefined for a target that might lead out of the address given. */
  pathFor(requestTarget: string): string | undefined {
    const [rawPath = ""] = requestTarget.split("?", 1);
    const name = this.#namePattern.exec(rawPath)?.[0];
    // The relay reads `web%2Fpublic/x` as `web/public/x`, and checked the token for that path and not for `web/x`.
    if (name === undefined || /%2f/i.test(name)) return undefined;
    const suffix = rawPath.slice(name.length);
    // Servers differ in how often they unescape, and in what they take for a separator or for nothing.
    const segments = unescapeText(unescapeText(suffix)).split(/[/\\]/);
    if (segments.some((segment) => /^\s*\.\.[.\s]*(?:[;?#\0]|$)/.test(segment))) return undefined;
    // A service that resolves its target as a URL would take what follows two slashes for a host.
    const path = suffix === "" ? this.url.pathname : this.#basePath + suffix.replace(/^[/\\]+/, "/");
    return (path + requestTarget.slice(rawPath.length)).replace(/[^\x21-\x7e]|[#\\]/g, escapeByte);
  }

  /** The service's own name is the `Host`, whatever the sender's was. */
  requestHeaders(sent: Headers, senderAddress: string | undefined): Headers {
    const isPassed = (name: string) => !ROUTING_HEADER.test(name) && !HANDSHAKE_HEADER.test(name);
    return {
      ...Object.fromEntries(endToEnd(Object.entries(sent)).filter(([name]) => isPassed(name))),
      ...(senderAddress && { "X-Forwarded-For": senderAddress }),
    };
  }

  responseHeaders({ headersDistinct }: IncomingMessage): Record<string, string[] | undefined> {
    const { location } = headersDistinct;
    return { ...headersDistinct, location: location?.map((address) => this.#publicLocation(address)) };
  }

  /** A redirect within the service leads the sender back through the relay. Any other is the sender's to follow. */
  #publicLocation(location: string): string {
    const isWhole = /^(?:\/|https?:)/i.test(location) && URL.canParse(location, this.url.href);
    const url = isWhole ? new URL(location, this.url) : undefined;
    if (url?.origin !== this.url.origin || !isUnder(url.pathname, this.#basePath)) return location;
    return this.#publicPath + url.pathname.slice(this.#basePath.length) + url.search + url.hash;
  }
}

const isUnder = (path: string, base: string) => `${path}/`.startsWith(`${base}/`);

/** Node reads a request's line as Latin-1, a character for each byte. */
function escapeByte(character: string): string {
  return `%${Buffer.from(character, "latin1").toString("hex").toUpperCase()}`;
}

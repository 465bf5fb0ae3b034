/** Which headers pass the relay, in each direction. */

const listed = (names: string) => new Set(names.split(/\s+/));

const HOP_BY_HOP =
  listed(`close connection content-length expect host http2-settings keep-alive proxy-authenticate
  proxy-authorization proxy-connection te trailer transfer-encoding upgrade`);

/** A browser applies these to the whole origin, which the portal shares. Some proxies obey the last two. */
const ORIGIN_WIDE = listed(`accept-ch alt-svc clear-site-data critical-ch expect-ct nel origin-agent-cluster
  public-key-pins report-to reporting-endpoints service-worker-allowed set-cookie2 set-login
  strict-transport-security use-as-dictionary x-reproxy-url x-sendfile`);
/** A browser's report of a broken policy holds the page's whole address, and so any token in it. */
const POLICY = /^content-security-policy(?:-report-only)?$/;
const REPORT_DIRECTIVE = /(^|[;,])\s*report-(?:uri|to)\b[^;,]*/gi;
const SERVERS_OWN =
  /^(?:access-control-|busway-|x-busway-|x-accel-|referrer-policy$|x-content-type-options$)/;

/**
 * The sandbox gives a page an origin of its own. The page's address may hold a token, which a script could read, and
 * which a link's `ping` (`connect-src`) or a `Referer` would repeat. A listener's policy can only add to these.
 */
export const PAGE_GUARDS: readonly Header[] = [
  ["Content-Security-Policy", "sandbox; connect-src 'none'"],
  ["X-Content-Type-Options", "nosniff"],
  ["Referrer-Policy", "no-referrer"],
];

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

export type Header = readonly [name: string, value: string];

/** Under the sender's spelling of each name, and without its token, which a `Referer` or a proxy may repeat. */
export function handshakeHeaders(rawHeaders: readonly string[], hidesAuthorization: boolean): Header[] {
  const byKey = new Map<string, Header>();
  for (let at = 0; at < rawHeaders.length; at += 2) {
    const [name = "", value = ""] = rawHeaders.slice(at, at + 2);
    const key = name.toLowerCase();
    const isToken = key === "servicebusauthorization" || (key === "authorization" && hidesAuthorization);
    if (isToken || /sb-hc-token/i.test(value)) continue;
    const earlier = byKey.get(key);
    const separator = key === "cookie" ? "; " : ", ";
    byKey.set(key, earlier ? [earlier[0], `${earlier[1]}${separator}${value}`] : [name, value]);
  }
  return [...byKey.values()];
}

export function requestHeaders(headers: readonly Header[], host: string): Header[] {
  return withVia(endToEnd(headers), host);
}

/** `cookiePath` is the hybrid connection's path, to which its cookies are kept. */
export function responseHeaders(headers: readonly Header[], host: string, cookiePath: string): Header[] {
  const passed = endToEnd(headers).flatMap(([name, value]): Header[] => {
    const key = name.toLowerCase();
    if (!TOKEN.test(name) || ORIGIN_WIDE.has(key) || SERVERS_OWN.test(key)) return [];
    const text = asHeaderText(value);
    if (POLICY.test(key)) return [[name, text.replace(REPORT_DIRECTIVE, "$1")]];
    return [[name, key === "set-cookie" ? confineCookie(text, cookiePath) : text]];
  });
  return [...withVia(passed, host), ...PAGE_GUARDS];
}

/** One line of bytes, whatever the text holds. What Latin-1 lacks is sent as UTF-8. */
export function asHeaderText(text: string): string {
  return text
    .replace(/[^\t\x20-\x7e\x80-\uffff]/g, " ")
    .replace(/[\u0100-\uffff]+/g, (wide) => Buffer.from(wide).toString("latin1"));
}

export function valuesOf(headers: readonly Header[], key: string): string[] {
  return headers.filter(([name]) => name.toLowerCase() === key).map(([, value]) => value);
}

export function itemsOf(list: string | undefined): string[] {
  return (list ?? "").split(",").flatMap((item) => item.trim() || []);
}

export function endToEnd(headers: readonly Header[]): Header[] {
  const named = new Set(itemsOf(valuesOf(headers, "connection").join(",").toLowerCase()));
  return headers.filter(([name]) => !HOP_BY_HOP.has(name.toLowerCase()) && !named.has(name.toLowerCase()));
}

function withVia(headers: readonly Header[], host: string): Header[] {
  const others = headers.filter(([name]) => name.toLowerCase() !== "via");
  return [...others, ["Via", [...valuesOf(headers, "via"), `1.1 ${host}`].join(", ")]];
}

function confineCookie(cookie: string, root: string): string {
  const [pair = "", ...attributes] = cookie.split(";").map((part) => part.trim());
  const asked = attributes.findLast((text) => /^path\s*=/i.test(text))?.replace(/^path\s*=\s*/i, "");
  // A browser ignores a path of more than 1,024 bytes, and falls back on a wider one.
  const isWithin = asked !== undefined && asked.length <= 1024 && `${asked}/`.startsWith(`${root}/`);
  const others = attributes.filter((text) => !/^(?:path|domain)\s*(?:=|$)/i.test(text));
  return [pair, ...others, `Path=${isWithin ? asked : root}`].join("; ");
}

/**
 * The headers that are never application properties, in either direction: HTTP's own, those that proxies and
 * browsers add or obey, and those that carry credentials.
 */

const HTTP = `accept age allow alt-svc alt-used authentication-info cache-control cache-status connection date
  early-data etag expect expires from host http2-settings keep-alive last-modified link location max-forwards
  mime-version pragma prefer range referer retry-after server status te trailer transfer-encoding upgrade
  user-agent vary via warning`;

const BROWSER = `clear-site-data critical-ch dnt document-policy expect-ct feature-policy integrity-policy nel origin
  origin-agent-cluster origin-trial permissions-policy public-key-pins referrer-policy refresh report-to
  reporting-endpoints save-data server-timing service-worker-allowed set-login speculation-rules
  strict-transport-security timing-allow-origin upgrade-insecure-requests x-content-type-options
  x-dns-prefetch-control x-download-options x-frame-options x-permitted-cross-domain-policies x-requested-with
  x-xss-protection`;

const PROXY = `edge-control forwarded front-end-https true-client-ip x-client-ip x-cloud-trace-context
  x-cluster-client-ip x-host x-lighttpd-send-file x-litespeed-location x-real-ip x-reproxy-url x-request-id
  x-request-start x-rewrite-url x-scheme x-sendfile x-varnish`;

const CREDENTIAL = `api-key apikey cookie cookie2 dpop set-cookie set-cookie2 www-authenticate x-access-token
  x-api-key x-csrf-token x-functions-key x-id-token x-xsrf-token`;

const NAMES = new Set(
  [HTTP, BROWSER, PROXY, CREDENTIAL, "brokerproperties"].flatMap((list) => list.split(/\s+/)),
);

const PREFIXES =
  `accept- access-control- akamai- busway- cdn- cf- client-cert cloudfront- content- cross-origin-
  fastly- fly- if- ocp-apim- proxy- sec- ssl-client- surrogate- x-accel- x-amz- x-amzn- x-appgw- x-arr- x-auth-
  x-azure- x-client-cert x-envoy- x-fd- x-forwarded- x-goog- x-ms- x-original- x-ssl-`.split(/\s+/);

/** The value of HTTP's own `Priority` (RFC 9218). Azure's samples use that name for a property. */
const HTTP_PRIORITY = /^(?:u=\d|i)(?:$|[,=])/;

export function isReservedHeader(name: string, value: string): boolean {
  const key = name.toLowerCase();
  if (key === "priority") return HTTP_PRIORITY.test(value);
  return NAMES.has(key) || key.endsWith("authorization") || PREFIXES.some((prefix) => key.startsWith(prefix));
}

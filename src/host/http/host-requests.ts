import type { IncomingMessage } from "node:http";
import { isArmRequest } from "../../api/arm/arm-api.ts";
import { rewriteScrapeUrl } from "../../api/host/scrape-routes.ts";
import { PORTAL_PATH } from "../../api/portal/portal-url.ts";
import { barePath } from "../../resources/paths.ts";

/**
 * Whether a request is for the host and not for one namespace. These carry the host's own tokens, so a hybrid
 * connection named `metrics` or `subscriptions` must not get them.
 */
export function isForHost(request: IncomingMessage): boolean {
  const [rawPath = ""] = (request.url ?? "").split("?", 1);
  const [first = ""] = barePath(rawPath).split("/", 1);
  if (first === "" || first === "$busway" || `/${first}` === PORTAL_PATH) return true;
  return isArmRequest(request) || rewriteScrapeUrl(request) !== request.url;
}

/** No entity's name begins with an underscore, so this path hides none. */
export const PORTAL_PATH = "/_portal";

/** The token is in the fragment, which browsers keep to themselves: no server, proxy or log sees it. */
export function portalUrl(baseUrl: string, adminToken?: string): string {
  const fragment = adminToken === undefined ? "" : `#token=${encodeURIComponent(adminToken)}`;
  return `${baseUrl}${PORTAL_PATH}/${fragment}`;
}

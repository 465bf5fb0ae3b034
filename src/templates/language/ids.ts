/** Builds resource ids. */

import { languageErrors } from "../../errors/template-language.ts";

export interface Group {
  readonly subscriptionId: string;
  readonly resourceGroup: string;
}

export function groupId({ subscriptionId, resourceGroup }: Group): string {
  return `/subscriptions/${subscriptionId}/resourceGroups/${resourceGroup}`;
}

export function segmentsOf(path: string): string[] {
  return path.split("/").filter((segment) => segment !== "");
}

/** `A/b/c` and `x/y` make `/providers/A/b/x/c/y`. */
export function providerPath(type: string, name: string): string {
  const [provider, ...types] = segmentsOf(type);
  const names = segmentsOf(name);
  if (names.length !== types.length) throw languageErrors.segments(type, name, types.length);
  return `/providers/${provider}${types.map((segment, index) => `/${segment}/${names[index]}`).join("")}`;
}

/** Finds the route of a path as Resource Manager reads it: in any letter case, with any number of slashes. */

import { armErrors } from "../../errors/arm.ts";
import { fromEntityName } from "../../templates/arm/resource-id.ts";
import { segmentsOf } from "../../templates/language/ids.ts";
import { sameText } from "../../templates/language/values.ts";
import type { Parts, Route } from "./call.ts";

/** An escaped slash is part of an entity's name, and must never add a level to the id. */
function decoded(segment: string): string {
  try {
    return fromEntityName(decodeURIComponent(segment));
  } catch {
    throw armErrors.badUrl();
  }
}

function match(pattern: string, path: readonly string[]): Parts | undefined {
  const steps = segmentsOf(pattern);
  const star = steps.indexOf("*");
  const spare = path.length - steps.length;
  if (spare < 0 || (star < 0 && spare > 0)) return undefined;

  const parts = { subscriptionId: "", resourceGroup: "", name: "", rest: "" };
  for (const [index, step] of steps.entries()) {
    const segment = path[index > star ? index + spare : index] ?? "";
    if (step === "*") parts.rest = path.slice(star, star + spare + 1).join("/");
    else if (step.startsWith(":")) parts[step.slice(1) as keyof Parts] = segment;
    else if (!sameText(step, segment)) return undefined;
  }
  return parts;
}

/** The first pattern that fits decides, so that a wrong method cannot fall through to a wider one. */
export function findRoute(routes: readonly Route[], method: string, pathname: string) {
  const path = segmentsOf(pathname).map(decoded);
  for (const { pattern } of routes) {
    const parts = match(pattern, path);
    if (!parts) continue;
    const offered = routes.filter((route) => route.pattern === pattern);
    const route = offered.find((one) => one.method === method);
    if (route) return { route, parts };
    throw armErrors.otherMethod(
      method,
      offered.map((one) => one.method),
    );
  }
  throw armErrors.noRoute(path.slice(-4).join("/"));
}

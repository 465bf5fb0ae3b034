import type { Fields } from "./fields.ts";
import type { EntityKind } from "./properties.ts";

const FORWARDING = ["forwardTo", "forwardDeadLetteredMessagesTo"];

/** An entity's input with every path in it respelt. A subscription's name is no path. */
export function respellEntity(kind: EntityKind, input: Fields, respell: (path: string) => string): Fields {
  const respelt = { ...input };
  for (const property of kind === "subscription" ? FORWARDING : ["name", ...FORWARDING]) {
    const path = input[property];
    if (typeof path === "string") respelt[property] = respell(path);
  }
  return respelt;
}

import { isObject } from "../../resources/fields.ts";

/** Azure's tools spell keys in any case, and write null for what is absent. */
export function member(object: unknown, name: string): unknown {
  if (!isObject(object)) return undefined;
  if (Object.hasOwn(object, name)) return object[name] ?? undefined;
  for (const key in object) {
    if (key.length === name.length && key.toLowerCase() === name.toLowerCase())
      return object[key] ?? undefined;
  }
  return undefined;
}

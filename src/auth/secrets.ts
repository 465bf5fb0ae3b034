import { randomBytes } from "node:crypto";

const SECRET_BYTES = 32;

/** A shared access key, in the form that Azure gives. */
export function newKey(): string {
  return randomBytes(SECRET_BYTES).toString("base64");
}

/** A secret that needs no quoting in a header, a URL or a shell. */
export function newSecret(): string {
  return randomBytes(SECRET_BYTES).toString("hex");
}

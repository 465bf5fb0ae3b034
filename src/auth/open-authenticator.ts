import type { Authenticator, Grant } from "./authenticator.ts";

const EVERYTHING: Grant = { expiresAtMs: Infinity, allows: () => true };

/** For `--emulator`: any credential will do, and so will none. */
export const openAuthenticator: Authenticator = {
  anonymous: EVERYTHING,
  token: async () => EVERYTHING,
  password: async () => EVERYTHING,
};

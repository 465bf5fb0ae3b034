/** The token that opens the host API: Busway's own, or the one in the operator's file. */

import { readFile } from "node:fs/promises";
import type { AdminCredential } from "../api/host/contract.ts";
import { isSameSecret } from "../auth/same-secret.ts";
import { newSecret } from "../auth/secrets.ts";
import { hostErrors, startErrors } from "../errors/host.ts";
import type { Log } from "../log.ts";
import type { Namespaces } from "./namespaces.ts";
import type { Registry } from "./registry.ts";

const LENGTH_MIN = 16;
const LENGTH_MAX = 1024;

export async function readTokenFile(file: string): Promise<string> {
  const text = await readFile(file, "utf8").catch((error) => {
    throw startErrors.unreadableTokenFile(file, error);
  });
  // Trimming also takes off a byte order mark.
  const token = text.trim();
  if (token.length < LENGTH_MIN || token.length > LENGTH_MAX || /[^!-~]/.test(token)) {
    throw startErrors.unfitToken(file, LENGTH_MIN, LENGTH_MAX);
  }
  return token;
}

export type AdminToken = AdminCredential;

export function storedAdminToken(registry: Registry, namespaces: Namespaces): AdminToken {
  return {
    get current() {
      return registry.host.adminToken;
    },
    matches: async (token) => isSameSecret(token, registry.host.adminToken),
    async rotate() {
      const adminToken = newSecret();
      await namespaces.fleet.exclusively(() => registry.save([], { adminToken }));
      namespaces.onUpdated();
      return adminToken;
    },
  };
}

/** For `--emulator`. Tools that must present a token still get one. */
export function optionalAdminToken(token: AdminToken): AdminToken {
  return {
    get current() {
      return token.current;
    },
    matches: async () => true,
    rotate: () => token.rotate(),
  };
}

/** The file is read for each request, so a new token holds at once, however the file was replaced. */
export async function fileAdminToken(file: string, log: Log): Promise<AdminToken> {
  let current = await readTokenFile(file);
  let isUsable = true;
  return {
    get current() {
      return current;
    },
    async matches(token) {
      try {
        current = await readTokenFile(file);
        isUsable = true;
      } catch (error) {
        if (isUsable) log.error({ err: error }, "No admin token is accepted until its file is mended.");
        isUsable = false;
      }
      return isUsable && isSameSecret(token, current);
    },
    rotate: () => Promise.reject(hostErrors.tokenComesFromFile(file)),
  };
}

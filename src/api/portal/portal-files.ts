/** The built portal's files, which ship in the package. */

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, extname, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { systemCode } from "../../errors/access.ts";

const CONTENT_TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};
const FILE_NAME = /^(?:assets\/[\w-]{1,100}\.(?:js|css|svg)|index\.html)$/;

export interface PortalFile {
  readonly contentType: string;
  readonly bytes: Buffer;
}

/** Nothing is kept in memory: browsers cache every asset for good, so each is asked for once. */
export async function readPortalFile(name: string, isGzipped: boolean): Promise<PortalFile | undefined> {
  const contentType = CONTENT_TYPES[extname(name)];
  if (!contentType || !FILE_NAME.test(name)) return undefined;
  // Through the package's own entry point, since this code may run from a chunk or from its source.
  const folder = join(dirname(createRequire(import.meta.url).resolve("busway")), "portal");
  try {
    const bytes = await readFile(join(folder, name));
    return { contentType, bytes: isGzipped ? await promisify(gzip)(bytes) : bytes };
  } catch (error) {
    if (systemCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

/**
 * The parameters of a database's URL. `pg` passes over those that it does not know, so a slip of the pen would
 * turn TLS off. It also reads the files for each connection, where a failure may end the process.
 */

import { readFileSync } from "node:fs";
import type { ConnectionOptions } from "node:tls";
import { postgresErrors } from "../../errors/postgres.ts";

const PASSED_ON = ["host", "port", "user", "password", "options", "sslnegotiation"];
const FILES = { sslrootcert: "ca", sslcert: "cert", sslkey: "key" };
/** Hosting services put these in their URLs. Busway has its own names and timeouts, and always needs the primary. */
const IGNORED = ["application_name", "connect_timeout", "target_session_attrs"];
const KNOWN = ["sslmode", ...Object.keys(FILES), ...PASSED_ON, ...IGNORED];

/** As in `pg`, and unlike libpq, `require` checks the server too. */
const MODES = new Map<string, ConnectionOptions | false>([
  ["verify-full", {}],
  ["require", {}],
  ["verify-ca", { checkServerIdentity: () => undefined }],
  ["no-verify", { rejectUnauthorized: false }],
  ["disable", false],
]);
const MODE_OF_SSL = new Map([
  ["true", "verify-full"],
  ["false", "disable"],
]);

export interface UrlParameters {
  /** Those that `pg` is to read. */
  readonly search: string;
  /** Undefined leaves it to PGSSLMODE. */
  readonly ssl: ConnectionOptions | false | undefined;
}

export function readUrlParameters(given: URLSearchParams): UrlParameters {
  const values = new Map<string, string>();
  for (const [spelling, text] of given) {
    const isAlias = spelling.toLowerCase() === "ssl";
    const name = isAlias ? "sslmode" : spelling.toLowerCase();
    if (!KNOWN.includes(name)) throw postgresErrors.unknownParameter(KNOWN);
    if (values.has(name)) throw postgresErrors.repeatedParameter(name);
    values.set(name, isAlias ? (MODE_OF_SSL.get(text.toLowerCase()) ?? text) : text);
  }
  const passedOn = [...values].filter(([name]) => PASSED_ON.includes(name));
  return { search: new URLSearchParams(passedOn).toString(), ssl: tlsOf(values) };
}

function tlsOf(values: ReadonlyMap<string, string>): UrlParameters["ssl"] {
  const files = Object.entries(FILES).filter(([name]) => values.has(name));
  if (!values.has("sslmode") && files.length === 0) return undefined;
  const mode = MODES.get(values.get("sslmode")?.toLowerCase() ?? "verify-full");
  if (mode === undefined) throw postgresErrors.badSslMode([...MODES.keys()]);
  if (mode === false) return false;
  const contents = Object.fromEntries(files.map(([name, option]) => [option, read(name, values.get(name))]));
  // Anyone can get a certificate from a public authority, so without one of our own the name is checked too.
  const isNameNeeded = mode.checkServerIdentity && !contents.ca;
  return isNameNeeded ? contents : { ...mode, ...contents };
}

function read(name: string, file = ""): string | undefined {
  if (name === "sslrootcert" && file === "system") return undefined;
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw postgresErrors.unreadableFile(name, error);
  }
}

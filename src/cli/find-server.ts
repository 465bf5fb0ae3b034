/** Chooses the server that a command talks to. */

import { randomUUID } from "node:crypto";
import { isLoopback } from "../auth/loopback.ts";
import { systemCode } from "../errors/access.ts";
import { emulatorErrors } from "../errors/emulator.ts";
import { commandErrors } from "../errors/host.ts";
import { groupBy } from "../group-by.ts";
import { readTokenFile } from "../host/admin-token.ts";
import { CHALLENGE_HEADER, identityProof, PROOF_HEADER } from "../host/identity.ts";
import { exchange } from "./exchange.ts";
import { readServerFiles, removeServerFile, type ServerRecord } from "./server-file.ts";

const PROBE_MS_MAX = 5_000;

export interface Server {
  readonly url: string;
  readonly token: string;
}

async function locate() {
  const { BUSWAY_URL: urlText } = process.env;
  const url = urlText ? readUrl(urlText) : undefined;
  const candidates = readServerFiles().filter((record) => !url || isReachedAt(record, url));
  return { url, local: chooseAmong(await running(candidates)) };
}

/** Resolves if the server is serving. It needs no token, and so no TLS. */
export async function checkHealth(): Promise<void> {
  const { url, local } = await locate();
  const origin = local?.localUrl ?? url?.origin;
  if (origin === undefined) throw commandErrors.noServer();
  const { status } = await exchange(origin, { path: "/health", timeout: PROBE_MS_MAX }).catch((error) => {
    throw commandErrors.unreachable(origin, error);
  });
  if (status !== 200) throw emulatorErrors.unhealthy(origin);
}

export async function findServer(): Promise<Server> {
  const { BUSWAY_TOKEN: token } = process.env;
  const { url, local } = await locate();
  if (local) return { url: local.localUrl, token: token?.trim() || (await tokenOf(local)) };

  if (!url) throw commandErrors.noServer();
  if (!token && (await isEmulator(url))) return { url: url.origin, token: "" };
  if (url.protocol === "http:" && !isLoopback(url.hostname)) throw commandErrors.plainUrl(url.origin);
  if (!token) throw commandErrors.noToken(url.origin);
  return { url: url.origin, token: token.trim() };
}

/** One in a container leaves no file here. It is on a published port, or under a service's name, which has no dot. */
async function isEmulator({ hostname, origin }: URL): Promise<boolean> {
  if (hostname.includes(".") && !isLoopback(hostname)) return false;
  const request = { path: "/$busway/namespaces?top=1", timeout: PROBE_MS_MAX };
  return exchange(origin, request).then(
    ({ status }) => status === 200,
    () => false,
  );
}

function readUrl(text: string): URL {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) throw commandErrors.badUrl(text);
  return new URL(text);
}

function isReachedAt(record: ServerRecord, url: URL): boolean {
  if (url.origin === record.url || url.origin === record.localUrl) return true;
  const isLocalhost = url.hostname === "localhost" || url.hostname === "127.0.0.1";
  return isLocalhost && record.ports.includes(Number(url.port));
}

/** Of several, the one that was started in this folder is meant. A guess could delete the wrong queue. */
function chooseAmong(records: readonly ServerRecord[]): ServerRecord | undefined {
  // The nodes of a cluster count as one, since any of them answers for all.
  const servers = groupBy(records, (record) => record.clusterId ?? record);
  if (servers.length <= 1) return records[0];
  const startedHere = servers.filter((nodes) =>
    nodes.some(({ workingFolder }) => workingFolder === process.cwd()),
  );
  if (startedHere.length === 1) return startedHere[0]?.[0];
  throw commandErrors.severalServers(records.map(({ url }) => url));
}

async function running(records: readonly ServerRecord[]): Promise<ServerRecord[]> {
  const answers = await Promise.all(records.map(isRunning));
  return records.filter((_, index) => answers[index]);
}

async function isRunning(record: ServerRecord): Promise<boolean> {
  const challenge = randomUUID();
  const request = { path: "/health", headers: { [CHALLENGE_HEADER]: challenge }, timeout: PROBE_MS_MAX };
  try {
    const { headers } = await exchange(record.localUrl, request);
    if (headers[PROOF_HEADER] === identityProof(record.identitySecret, challenge)) return true;
  } catch (error) {
    // A server that is only slow must not be passed over for another.
    const isSlow = systemCode(error) === "ETIMEDOUT" && isAlive(record.pid);
    if (isSlow) throw commandErrors.unreachable(record.url, error);
  }
  if (!isAlive(record.pid)) removeServerFile(record.localUrl);
  return false;
}

function isAlive(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return systemCode(error) !== "ESRCH";
  }
}

async function tokenOf({ adminToken = "", adminTokenFile }: ServerRecord): Promise<string> {
  return adminTokenFile === undefined ? adminToken : readTokenFile(adminTokenFile);
}

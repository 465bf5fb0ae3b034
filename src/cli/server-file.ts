/** The owner-only file in which a running server leaves its address and secrets. */

import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { userFolder } from "../auth/user-folder.ts";
import { systemCode } from "../errors/access.ts";
import { startErrors } from "../errors/host.ts";

export interface ServerRecord {
  readonly url: string;
  readonly connectionString: string;
  readonly caFile: string;
  /** One of these two is present. */
  readonly adminToken?: string;
  readonly adminTokenFile?: string;
  /** Plain HTTP on loopback. */
  readonly localUrl: string;
  readonly ports: readonly number[];
  readonly pid: number;
  /** Where it was started. */
  readonly workingFolder: string;
  readonly identitySecret: string;
  /** The same for the nodes of one cluster. */
  readonly clusterId?: string;
}

const serversFolder = () => join(userFolder(), "servers");

/** No two running servers share a local port, so a file of this name can only be a dead one's. */
export function serverFilePath(localUrl: string): string {
  return join(serversFolder(), `${new URL(localUrl).port || 80}.json`);
}

/** Synchronous, so that two changes cannot overtake each other. */
export function writeServerFile(record: ServerRecord): void {
  const path = serverFilePath(record.localUrl);
  const draft = `${path}.${record.pid}.draft`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${JSON.stringify(record, undefined, 2)}\n`, { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    throw startErrors.serverFileUnwritable(dirname(path), error);
  }
}

export function removeServerFile(localUrl: string): void {
  rmSync(serverFilePath(localUrl), { force: true });
}

/** Some may have been left by a server that was killed. */
export function readServerFiles(): ServerRecord[] {
  return listFolder(serversFolder())
    .filter((name) => name.endsWith(".json"))
    .flatMap((name) => readServerFile(join(serversFolder(), name)) ?? []);
}

function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return [];
    throw error;
  }
}

function readServerFile(path: string): ServerRecord | undefined {
  try {
    const record: ServerRecord = JSON.parse(readFileSync(path, "utf8"));
    return serverFilePath(record.localUrl) === path ? record : undefined;
  } catch {
    // It has just been removed, or is not one of ours.
    return undefined;
  }
}

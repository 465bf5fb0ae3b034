/** Runs the server as a process: announces it, and stops it on a signal. */

import { createHash } from "node:crypto";
import { resolve } from "node:path";
import { portalUrl } from "../api/portal/portal-url.ts";
import { startErrors } from "../errors/host.ts";
import { type Host, startHost } from "../host/host.ts";
import type { StartOptions } from "../host/options.ts";
import { collectLessOften, keepFreedMemory } from "./allocator.ts";
import { emulatorNotice, READY_LINE } from "./emulator.ts";
import { details, sentence } from "./layout.ts";
import { mayShowSecrets, print, printJson, printRefusal } from "./output.ts";
import { removeServerFile, type ServerRecord, serverFilePath, writeServerFile } from "./server-file.ts";
import { stderrLog as log } from "./stderr-log.ts";
import { nextStopSignal } from "./stop-signal.ts";

/** Docker kills after ten. */
const STOP_SECONDS_MAX = 8;

export async function serve(options: StartOptions, isJson: boolean): Promise<void> {
  keepFreedMemory();
  const stopAsked = nextStopSignal();
  void stopAsked.then(() => setTimeout(giveUp, STOP_SECONDS_MAX * 1000, isJson).unref());

  let refreshServerFile = () => {};
  const host = await startHost(
    { ...options, log },
    { onFirstLoad: collectLessOften, onCredentialsChanged: () => refreshServerFile() },
  );
  try {
    const localUrl = await host.openLocalUrl();
    const record = () => recordOf(host, localUrl, options);
    writeServerFile(record());
    refreshServerFile = () => rewrite(record());
    try {
      await (isJson ? announceAsJson(host, localUrl, options) : print(banner(host, localUrl, options)));
      await stopAsked;
    } finally {
      // Before the port is free, or this could remove the next server's file.
      refreshServerFile = () => {};
      removeServerFile(localUrl);
    }
  } finally {
    await host.close();
  }
}

function giveUp(isJson: boolean): void {
  printRefusal(startErrors.stopTimedOut(STOP_SECONDS_MAX), isJson);
  process.exit(1);
}

function rewrite(record: ServerRecord): void {
  try {
    writeServerFile(record);
  } catch (err) {
    log.error({ err }, "The server file still holds the old credentials.");
  }
}

function recordOf(host: Host, localUrl: string, { adminTokenFile, postgres }: StartOptions): ServerRecord {
  const { url, connectionString, caFile, adminToken } = summaryOf(host, localUrl);
  return {
    url,
    connectionString,
    caFile,
    ...(adminTokenFile === undefined ? { adminToken } : { adminTokenFile: resolve(adminTokenFile) }),
    localUrl,
    ports: host.sharedPorts,
    pid: process.pid,
    workingFolder: process.cwd(),
    identitySecret: host.identitySecret,
    clusterId: postgres && createHash("sha256").update(postgres).digest("hex"),
  };
}

function summaryOf({ addresses, defaultNamespace, adminToken, caFile }: Host, localUrl: string) {
  return {
    port: addresses.portOf(defaultNamespace),
    url: addresses.urlOf(defaultNamespace),
    portalUrl: portalUrl(addresses.urlOf(defaultNamespace), adminToken.current),
    namespace: defaultNamespace.description.name,
    connectionString: addresses.connectionStringOf(defaultNamespace),
    adminToken: adminToken.current,
    caFile,
    serverFile: serverFilePath(localUrl),
  };
}

/** Standard output keeps to its one line. */
async function announceAsJson(host: Host, localUrl: string, options: StartOptions): Promise<void> {
  if (options.emulator) {
    log.warn({}, emulatorNotice(isKept(options)));
    log.info({}, READY_LINE);
  }
  await printJson(summaryOf(host, localUrl));
}

function isKept({ data, postgres }: StartOptions): boolean {
  return (data ?? postgres) !== undefined;
}

function placeOf({ data, postgres }: StartOptions): string {
  if (postgres !== undefined) return "in PostgreSQL: busway cluster status";
  return data === undefined ? "in memory, and lost at the stop" : resolve(data);
}

function banner(host: Host, localUrl: string, options: StartOptions): string {
  const { emulator } = options;
  const { url, namespace, connectionString, caFile, serverFile } = summaryOf(host, localUrl);
  const otherCount = host.namespaces.list().length - 1;
  const facts = details({
    Portal: portalUrl(url, mayShowSecrets() && !emulator ? host.adminToken.current : undefined),
    Namespace: otherCount === 0 ? namespace : `${namespace}, and ${otherCount} more: busway namespace list`,
    Ports: host.sharedPorts,
    Data: placeOf(options),
    "Certificate authority": caFile,
    "Admin token": emulator ? "not needed" : `in ${serverFile}`,
    "Connection string": mayShowSecrets() || emulator ? connectionString : `in ${serverFile}`,
  });
  const notice = emulator ? `\n${emulatorNotice(isKept(options))}\n${READY_LINE}\n` : "";
  return `${sentence(`Busway is ready at ${url}`)}\n${facts}${notice}`;
}

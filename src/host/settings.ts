/** Checks the start's options, as far as that needs neither the disk nor the network. */

import { isLoopback } from "../auth/loopback.ts";
import { readMailSettings } from "../autoscale/notifications/mail-settings.ts";
import { readUnitSettings } from "../capacity/units/unit-settings.ts";
import { emulatorErrors } from "../errors/emulator.ts";
import { startErrors } from "../errors/host.ts";
import { metricErrors } from "../errors/metrics.ts";
import { silentLog } from "../log.ts";
import { readBoolean, readChoice, Shape } from "../resources/fields.ts";
import { TIERS } from "../resources/namespace.ts";
import { DEFAULT_PRESET, QUOTA_PRESETS } from "../resources/quotas/packs.ts";
import { CLUSTER_OPTIONS, readClusterSettings } from "./cluster/cluster-settings.ts";
import type { StartOptions } from "./options.ts";
import { ANY_PORT, readPort } from "./ports.ts";
import { TrustedProxies } from "./transport/trusted-proxies.ts";

const OPTIONS = new Shape<keyof StartOptions>("the options", [
  "config",
  "parameters",
  "params",
  "queues",
  "topics",
  "emulator",
  "tier",
  "watch",
  "clock",
  "faults",
  "trace",
  "data",
  ...CLUSTER_OPTIONS,
  "port",
  "host",
  "namespacePorts",
  "publicUrl",
  "aliases",
  "exportCa",
  "trustedProxies",
  "tlsCert",
  "tlsKey",
  "openidIssuer",
  "openidAudience",
  "allowedOrigins",
  "adminTokenFile",
  "quotaPreset",
  "autoscaleSpeed",
  "metricsSize",
  "smtpUrl",
  "mailFrom",
  "adminEmails",
  "coAdminEmails",
  "throttle",
  "unitCpu",
  "unitMemory",
  "unitPool",
  "log",
]);

const SPEED_MAX = 3600;
const METRICS_MIB_MAX = 2 ** 20;

export type Settings = ReturnType<typeof readSettings>;

export function readSettings(input: StartOptions, isTracedByDefault = false) {
  const options = OPTIONS.read(input) as StartOptions;
  const { clock = "real", data, host = "localhost", trustedProxies = [] } = options;
  if (clock !== "real" && clock !== "manual") throw startErrors.badClock(clock);
  // An unset variable in a script must not turn into the current folder, or into every interface.
  if (data === "") throw startErrors.emptyOption("--data");
  if (host.trim() === "") throw startErrors.emptyOption("--host");
  const cluster = readClusterSettings(options);
  const { metricsSize = data === undefined && !cluster ? 16 : 128 } = options;
  const isEmulator = readEmulator(options);
  const namespacePorts = Object.entries(options.namespacePorts ?? {});

  return {
    configFiles: [options.config ?? []].flat(),
    parametersFile: options.parameters,
    parameterValues: options.params ?? {},
    entities: { queues: options.queues, topics: options.topics },
    isClockManual: clock === "manual",
    testing: {
      isClockManual: clock === "manual",
      hasFaults: readBoolean("faults", options.faults ?? false),
      hasTrace: readBoolean("trace", options.trace ?? (!cluster && (isEmulator || isTracedByDefault))),
    },
    isEmulator,
    tier: options.tier === undefined ? undefined : readChoice("tier", options.tier, TIERS),
    watchedFiles: readWatchedFiles(options),
    data,
    cluster,
    host,
    ports: readSharedPorts([options.port ?? []].flat()),
    namespacePorts: new Map(namespacePorts.map(([name, port]) => [name, readPort(port)])),
    publicUrl: readPublicUrl(options.publicUrl, trustedProxies.length > 0 || isEmulator),
    aliases: (options.aliases ?? []).map((alias) => alias.toLowerCase()),
    exportedCaFile: options.exportCa,
    trustedProxies: new TrustedProxies(trustedProxies),
    certificateFiles: readCertificateFiles(options),
    openId: readOpenId(options),
    allowedOrigins: (options.allowedOrigins ?? []).map(readOrigin),
    adminTokenFile: options.adminTokenFile,
    quotaPreset: readChoice("quotaPreset", options.quotaPreset ?? DEFAULT_PRESET, QUOTA_PRESETS),
    autoscaleSpeed: readFromOne("--autoscale-speed", options.autoscaleSpeed ?? 1, SPEED_MAX),
    metricsBytesMax: readFromOne("--metrics-size", metricsSize, METRICS_MIB_MAX) * 2 ** 20,
    mail: readMailSettings(options),
    unitSettings: readUnitSettings(options),
    log: options.log ?? silentLog,
  };
}

function readEmulator({ emulator = false, adminTokenFile, openidIssuer, postgres }: StartOptions): boolean {
  if (!readBoolean("emulator", emulator)) return false;
  if (postgres !== undefined) throw emulatorErrors.inCluster();
  if (adminTokenFile !== undefined) throw emulatorErrors.checksNothing("--admin-token-file");
  if (openidIssuer !== undefined) throw emulatorErrors.checksNothing("--openid-issuer");
  return true;
}

function readWatchedFiles({ watch = false, config, parameters }: StartOptions): string[] {
  if (!readBoolean("watch", watch)) return [];
  const files = [config ?? [], parameters ?? []].flat();
  if (files.length === 0) throw emulatorErrors.nothingToWatch();
  return files;
}

function readFromOne(flag: string, value: unknown, max: number): number {
  const number = Number(value);
  if (!(number >= 1 && number <= max)) throw metricErrors.badOption(flag, value, max);
  return number;
}

function readSharedPorts(values: readonly unknown[]): number[] {
  const ports = values.map(readPort);
  const repeated = ports.find((port, index) => port !== ANY_PORT && ports.indexOf(port) !== index);
  if (repeated !== undefined) throw startErrors.repeatedPort(repeated);
  return ports.length > 0 ? ports : [ANY_PORT];
}

/** A scheme, a host and a port, with nothing more. */
function parseOrigin(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isWeb = url?.protocol === "https:" || url?.protocol === "http:";
  return isWeb && url.href === `${url.origin}/` ? url : undefined;
}

function readPublicUrl(text: string | undefined, allowsPlain: boolean): URL | undefined {
  if (text === undefined) return undefined;
  const url = parseOrigin(text);
  if (!url) throw startErrors.badPublicUrl(text);
  if (url.protocol === "http:" && !isLoopback(url.hostname) && !allowsPlain) {
    throw startErrors.plainPublicUrl(text);
  }
  return url;
}

function readOrigin(text: string): string {
  const origin = text === "*" ? text : parseOrigin(text)?.origin;
  if (origin === undefined) throw startErrors.badOrigin(text);
  return origin;
}

function readCertificateFiles({ tlsCert, tlsKey }: StartOptions) {
  if (tlsCert === undefined && tlsKey === undefined) return undefined;
  if (tlsCert === undefined) throw startErrors.needsOption("--tls-key", "--tls-cert");
  if (tlsKey === undefined) throw startErrors.needsOption("--tls-cert", "--tls-key");
  return { certFile: tlsCert, keyFile: tlsKey };
}

function readOpenId({ openidIssuer, openidAudience }: StartOptions) {
  if (openidIssuer !== undefined) return { url: openidIssuer, audience: openidAudience };
  if (openidAudience !== undefined) throw startErrors.needsOption("--openid-audience", "--openid-issuer");
  return undefined;
}

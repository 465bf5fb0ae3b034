/** Puts a running Busway together, and takes it apart again in good order. */

import { OpenIdIssuer } from "../auth/bearer/openid-issuer.ts";
import { openCertificates } from "../auth/certificates/certificates.ts";
import { exportAuthority } from "../auth/certificates/export-authority.ts";
import { newSecret } from "../auth/secrets.ts";
import { userFolder } from "../auth/user-folder.ts";
import { CpuMeter } from "../capacity/units/cpu-meter.ts";
import { type Gauges, processGauges } from "../capacity/units/gauges.ts";
import { BuswayError } from "../errors/busway-error.ts";
import { startErrors } from "../errors/host.ts";
import type { Store } from "../store/store.ts";
import { type Clock, systemClock } from "../time/clock.ts";
import { fastClock } from "../time/fast-clock.ts";
import { ManualClock } from "../time/manual-clock.ts";
import { Addresses, advertisedHost } from "./addresses.ts";
import { type AdminToken, fileAdminToken, optionalAdminToken, storedAdminToken } from "./admin-token.ts";
import { autoscaleServices } from "./autoscale-services.ts";
import type { Control } from "./cluster/control/control.ts";
import { readConfiguration } from "./configuration.ts";
import { FileWatch } from "./file-watch.ts";
import { Gateway } from "./gateway.ts";
import type { HostedNamespace, NamespaceServices } from "./hosted-namespace.ts";
import { Namespaces } from "./namespaces.ts";
import type { StartOptions } from "./options.ts";
import { ANY_PORT } from "./ports.ts";
import { Registry } from "./registry.ts";
import { restoreNamespaces } from "./restore.ts";
import { readSettings, type Settings } from "./settings.ts";

export interface Host {
  readonly namespaces: Namespaces;
  readonly defaultNamespace: HostedNamespace;
  readonly addresses: Addresses;
  readonly sharedPorts: readonly number[];
  readonly adminToken: AdminToken;
  readonly identitySecret: string;
  readonly caFile: string;
  /** The brokers' clock. */
  readonly clock: Clock;
  /** For metrics, usage and autoscale: the brokers' clock, unless it is sped up. */
  readonly metricsClock: Clock;
  /** Plain HTTP on loopback, for the command line. If the host listens elsewhere, this opens a port for it. */
  openLocalUrl(): Promise<string>;
  /** Leaves no handle or timer behind. It may be called more than once. */
  close(): Promise<void>;
}

export interface Surroundings {
  /** Takes the place of the store that the options ask for. The host closes it. */
  readonly store?: Store;
  readonly realClock?: Clock;
  readonly gauges?: Gauges;
  readonly isTracedByDefault?: boolean;
  /** Called once, when the first 16 MiB have been committed. */
  readonly onFirstLoad?: () => void;
  /** Called when the admin token, or a namespace's keys or port, have changed. */
  onCredentialsChanged?(): void;
}

/** Resolves once sends work. If it rejects, nothing is left running. */
export async function startHost(options: StartOptions, surroundings: Surroundings = {}): Promise<Host> {
  const { realClock = systemClock, gauges = processGauges, onCredentialsChanged = () => {} } = surroundings;
  const settings = readSettings(options, surroundings.isTracedByDefault);
  const { log, unitSettings, adminTokenFile, quotaPreset, metricsBytesMax } = settings;
  const clock = settings.isClockManual ? new ManualClock(realClock.now()) : realClock;
  const metricsClock = settings.autoscaleSpeed === 1 ? clock : fastClock(clock, settings.autoscaleSpeed);
  const openId = settings.openId && new OpenIdIssuer({ ...settings.openId, realClock, log });
  const watch = await FileWatch.open(settings.watchedFiles, realClock);
  const configuration = await readConfiguration(settings);
  const tokenFromFile = adminTokenFile === undefined ? undefined : await fileAdminToken(adminTokenFile, log);
  const certificates = await openCertificates({
    folder: userFolder(),
    publicHosts: [advertisedHost(settings), ...settings.aliases],
    files: settings.certificateFiles,
    agreeOn: await authorityAgreement(settings),
    realClock,
    log,
  });
  if (settings.exportedCaFile) await exportAuthority(certificates.caFile, settings.exportedCaFile);

  const gateway = new Gateway(settings, certificates, realClock);
  let namespaces: Namespaces | undefined;
  const node = await joinCluster(settings, gateway, () => namespaces?.list() ?? []);
  const store = node?.store ?? surroundings.store ?? (await openStore(settings));
  let control: Control | undefined;
  let advertised: Addresses | undefined;
  let closed: Promise<void> | undefined;

  async function stop(): Promise<void> {
    gateway.stopListening();
    await watch?.close();
    control?.close();
    await node?.vacate();
    await namespaces?.close();
    await gateway.close();
    await node?.leave();
    await store.close();
  }

  try {
    const registry = await Registry.open(store);
    const listen: NamespaceServices["listen"] = (port, owner) => gateway.listen(port, owner);
    const meter = new CpuMeter(gauges, surroundings.onFirstLoad);
    const services = {
      meter,
      unitSettings,
      store,
      registry,
      clock,
      realClock,
      metricsClock,
      metricsBytesMax,
      log,
      openId,
      quotaPreset,
      isEmulator: settings.isEmulator,
      testing: settings.testing,
      listen,
      autoscale: autoscaleServices(
        settings.mail,
        () => namespaces as Namespaces,
        () => advertised,
      ),
    };
    namespaces = new Namespaces(services, onCredentialsChanged);
    const request = {
      ...configuration,
      sharedPorts: settings.ports,
      namespacePorts: settings.namespacePorts,
    };
    if (node) {
      const { Control } = await import("./cluster/control/control.ts");
      control = await Control.open({ cluster: node, services, namespaces, settings, configuration });
    }
    const restored = control?.restored ?? (await restoreNamespaces(services, namespaces, request));
    const addresses = new Addresses(settings, namespaces, restored);
    advertised = addresses;
    await node?.start(restored.sharedPorts[0]);
    await control?.configure();
    if (!node) for (const namespace of namespaces.list()) await namespace.autoscale.start();
    const token = tokenFromFile ?? storedAdminToken(registry, namespaces);
    const adminToken = settings.isEmulator ? optionalAdminToken(token) : (control?.guard(token) ?? token);
    const identitySecret = newSecret();
    const { keyspace } = registry;
    const site = { settings, namespaces, addresses, adminToken, identitySecret, keyspace, realClock };
    gateway.serve({ ...site, cluster: node, routing: node });
    if (watch) {
      const { reloader } = await import("./reload.ts");
      watch.start(reloader({ settings, namespaces, addresses }, configuration));
    }

    return {
      ...restored,
      namespaces,
      addresses,
      adminToken,
      identitySecret,
      caFile: certificates.caFile,
      clock,
      metricsClock,
      async openLocalUrl() {
        const isOnLocalhost = advertisedHost({ host: settings.host, publicUrl: undefined }) === "localhost";
        if (isOnLocalhost) return `http://127.0.0.1:${restored.sharedPorts[0]}`;
        return `http://127.0.0.1:${(await gateway.listen(ANY_PORT, undefined, "127.0.0.1")).port}`;
      },
      close() {
        closed ??= stop();
        return closed;
      },
    };
  } catch (error) {
    await stop();
    throw startFailure(error);
  }
}

/** What is not a refusal in our own words comes from the store, directly or through a broker. */
function startFailure(error: unknown): BuswayError {
  if (!(error instanceof BuswayError)) return startErrors.storeFailed(error);
  return error.kind === "serverBusy" ? startErrors.storeFailed(error.cause) : error;
}

async function authorityAgreement({ cluster }: Settings) {
  if (!cluster) return undefined;
  const { agreeOnAuthority } = await import("./cluster/control/shared-authority.ts");
  return agreeOnAuthority.bind(undefined, cluster.url);
}

async function joinCluster(settings: Settings, gateway: Gateway, list: () => HostedNamespace[]) {
  const { cluster } = settings;
  if (!cluster) return undefined;
  const { ClusterNode } = await import("./cluster/node.ts");
  return ClusterNode.join({ settings, cluster, gateway, list });
}

async function openStore({ data: folder, log }: Settings): Promise<Store> {
  if (folder === undefined) return new (await import("../store/memory-store.ts")).MemoryStore();
  const { openLmdbStore } = await import("../store/lmdb-store.ts");
  return openLmdbStore(folder, log);
}

/** Starts a node's part in keeping the cluster's list of namespaces. */

import { startErrors } from "../../../errors/host.ts";
import type { Timer } from "../../../time/clock.ts";
import type { AdminToken } from "../../admin-token.ts";
import type { Configuration } from "../../configuration.ts";
import { describeDeclared } from "../../declared-namespaces.ts";
import type { HostedNamespace } from "../../hosted-namespace.ts";
import { reserveNamespace } from "../../namespaces.ts";
import { ANY_PORT } from "../../ports.ts";
import { DEFAULT_NAME, openOwnPort, type Restored } from "../../restore.ts";
import type { Settings } from "../../settings.ts";
import { ClusterFleet } from "./cluster-fleet.ts";
import { applyConfiguration } from "./configure.ts";
import type { MirrorParts } from "./mirror.ts";
import { sweepOrphans } from "./orphans.ts";

export interface ControlOptions extends MirrorParts {
  readonly settings: Settings;
  readonly configuration: Configuration;
}

export class Control {
  readonly restored: Restored;
  readonly #options: ControlOptions;
  readonly #fleet: ClusterFleet;
  readonly #sweeps: Timer;
  readonly #fixedPorts = new Map<HostedNamespace, number>();

  private constructor(options: ControlOptions, fleet: ClusterFleet, sharedPorts: readonly number[]) {
    const defaultNamespace = options.namespaces.list().find(({ isDefault }) => isDefault) as HostedNamespace;
    this.restored = { defaultNamespace, sharedPorts, fixedPorts: this.#fixedPorts };
    this.#options = options;
    this.#fleet = fleet;
    this.#sweeps = sweepOrphans(options.services, fleet);
  }

  /** Afterwards the node knows every namespace and listens for it, but serves none yet. */
  static async open(options: ControlOptions): Promise<Control> {
    const { services, namespaces, settings } = options;
    const { registry } = services;
    const fleet = new ClusterFleet(options);
    namespaces.fleet = fleet;
    registry.share(await fleet.registryLease.open());

    const sharedPorts = [...settings.ports];
    async function listenOn(isChosen: (port: number) => boolean): Promise<void> {
      for (const [index, port] of settings.ports.entries()) {
        if (isChosen(port)) sharedPorts[index] = (await services.listen(port)).port;
      }
    }
    // Free ports are chosen last, lest the system hand out one that a namespace has.
    await listenOn((port) => port !== ANY_PORT);
    if (registry.host.defaultKeyspaceId === undefined) await fleet.exclusively(() => found(options));
    await fleet.mirror.catchUp();
    await listenOn((port) => port === ANY_PORT);
    fleet.mirror.keepPolling();
    return new Control(options, fleet, sharedPorts);
  }

  /** Call it once the node takes namespaces, since the files are applied through their owners. */
  async configure(): Promise<void> {
    const { services, namespaces, settings } = this.#options;
    await applyConfiguration(this.#options, this.#options.configuration);
    for (const [name, port] of settings.namespacePorts) {
      const namespace = namespaces.find(name);
      if (!namespace) throw startErrors.portForUnknownNamespace(name);
      if (port !== namespace.port)
        this.#fixedPorts.set(namespace, (await openOwnPort(services, namespace, port)).port);
    }
  }

  /** A node that is cut off must not take a token that has been replaced, nor show keys that have. */
  guard(token: AdminToken): AdminToken {
    return {
      get current() {
        return token.current;
      },
      matches: (text) => this.#fleet.mirror.catchUpIfStale().then(() => token.matches(text)),
      rotate: () => token.rotate(),
    };
  }

  close(): void {
    this.#sweeps.cancel();
    this.#fleet.close();
  }
}

/** The first node makes the default namespace. It stays the default, since the other nodes' clients rely on it. */
async function found({ services, namespaces, configuration }: ControlOptions): Promise<void> {
  const { registry } = services;
  if (registry.host.defaultKeyspaceId !== undefined) return;
  const name = configuration.declared.find(({ name }) => name)?.name ?? DEFAULT_NAME;
  const description = describeDeclared(name, configuration, namespaces.pool);
  const { record } = await reserveNamespace(services, description, true);
  await registry.save([record], { defaultKeyspaceId: record.keyspaceId });
}

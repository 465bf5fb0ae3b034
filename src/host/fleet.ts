/** What the list of namespaces needs of the nodes that serve them. Without a cluster there is only this one. */

import type { AtOwner } from "../api/host/contract.ts";
import type { SavedSetting } from "../autoscale/contract.ts";
import { UnitPool } from "../capacity/units/pool.ts";
import type { NamespaceDescription } from "../resources/descriptions.ts";
import { pathKey } from "../resources/paths.ts";
import type { Estate } from "../templates/arm/estate.ts";
import type { HostedNamespace } from "./hosted-namespace.ts";

export interface Fleet {
  /** Its broker, metrics and autoscale run in this process. */
  isLocal(namespace: HostedNamespace): boolean;
  readonly atOwner: AtOwner;
  /** Its autoscale setting, whether or not a node serves it. */
  settingOf(namespace: HostedNamespace): Promise<SavedSetting | undefined>;
  /** Makes an estate of this process's namespaces into one of them all. */
  widen(estate: Estate): Estate;

  /** Runs a change of the registry on its latest state, while no other node makes one. */
  exclusively<Result>(change: () => Promise<Result>): Promise<Result>;
  /** Within such a change: resolves once the other nodes know what has been saved. The end of the change does too. */
  announce(): Promise<void>;

  /** Throws if there are no units for creating or updating these, in order. */
  checkUnits(descriptions: readonly NamespaceDescription[]): void;
  /** Opens a new namespace here, so that it can be filled. */
  adopt(namespace: HostedNamespace): Promise<void>;
  /** Gives a new namespace, once it is saved, to the node that should serve it. */
  settle(namespace: HostedNamespace): Promise<void>;
  /** Runs a task that may give the namespace more units than this node has, and must end before it moves. */
  keepHere<Result>(namespace: HostedNamespace, task: () => Promise<Result>): Promise<Result>;
  /** Closes a namespace that is on the list no more, or never got there. */
  release(namespace: HostedNamespace): Promise<void>;
}

export function soleNode(poolUnits: number, list: () => readonly HostedNamespace[]): Fleet {
  return {
    isLocal: () => true,
    atOwner: async (namespace, errand, ...inputs) => errand(namespace, ...inputs),
    settingOf: async (namespace) => namespace.autoscale.saved,
    widen: (estate) => estate,
    exclusively: (change) => change(),
    async announce() {},
    checkUnits(descriptions) {
      const planned = new Map(list().map(({ description }) => [pathKey(description.name), description]));
      const pool = new UnitPool(poolUnits, () => [...planned.values()]);
      for (const description of descriptions) {
        pool.check(description);
        planned.set(pathKey(description.name), description);
      }
    },
    adopt: (namespace) => namespace.open(),
    async settle() {},
    keepHere: (_namespace, task) => task(),
    release: (namespace) => namespace.close(),
  };
}

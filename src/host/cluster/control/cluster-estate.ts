/** Every node's namespaces, as templates and Resource Manager work on them. */

import { applyEntities, deleteSetting, putHybridConnections, putSetting } from "../../../api/host/errands.ts";
import type { SavedSetting } from "../../../autoscale/contract.ts";
import { hostErrors } from "../../../errors/host.ts";
import type { Estate, LiveNamespace } from "../../../templates/arm/estate.ts";
import { OneAtATime } from "../../../time/one-at-a-time.ts";
import type { HostedNamespace } from "../../hosted-namespace.ts";
import type { Namespaces } from "../../namespaces.ts";
import { type Contents, contentsOf, EMPTY_SNAPSHOT, takeSnapshot } from "./snapshot.ts";

type ContentsOf = (namespace: HostedNamespace) => Contents;

export function clusterEstate(
  base: Estate,
  namespaces: Namespaces,
  exclusively: Estate["exclusively"],
): Estate {
  const { fleet, atOwner } = namespaces;
  const settings = new WeakMap<HostedNamespace, SavedSetting | undefined>();
  /** In turn, so that a slow reading cannot replace a later one. */
  const readings = new OneAtATime();

  function readSettings(wanted: readonly HostedNamespace[]): Promise<void> {
    return readings.run(async () => {
      await Promise.all(wanted.map(async (one) => settings.set(one, await fleet.settingOf(one))));
    });
  }

  /** A request for a single entity is forwarded to the owner, so this fails only during a move. */
  function here(namespace: HostedNamespace): HostedNamespace {
    if (!fleet.isLocal(namespace)) throw hostErrors.namespaceUnavailable(namespace.description.name);
    return namespace;
  }

  /** A deployment writes through the owner, since its own change of units may move the namespace. */
  function liveOf(namespace: HostedNamespace, contentsOf: ContentsOf): LiveNamespace {
    const { description, createdAtMs, updatedAtMs, quotas } = namespace;
    const admin = () => contentsOf(namespace).broker.admin;
    const relay = () => contentsOf(namespace).hybridConnections;
    return {
      description,
      createdAtMs,
      updatedAtMs,
      quotas,
      broker: {
        admin: {
          find: (path) => admin().find(path),
          list: (kind, page) => admin().list(kind, page),
          listSubscriptions: (topicName, page) => admin().listSubscriptions(topicName, page),
          findRule: (path, name) => admin().findRule(path, name),
          listRules: (path, page) => admin().listRules(path, page),
          checkCounts: (declarations, planned) => admin().checkCounts(declarations, planned),
          apply: (declarations) => atOwner(namespace, applyEntities, declarations),
          update: (entity) => here(namespace).broker.admin.update(entity),
          delete: (path) => here(namespace).broker.admin.delete(path),
          deleteRule: (path, name) => here(namespace).broker.admin.deleteRule(path, name),
        },
      },
      relay: { counts: (name) => namespace.relay.counts(name) },
      hybridConnections: {
        get size() {
          return relay().size;
        },
        find: (name) => relay().find(name),
        list: () => relay().list(),
        put: (descriptions) => atOwner(namespace, putHybridConnections, descriptions),
        delete: (name) => here(namespace).hybridConnections.delete(name),
      },
      autoscale: {
        saved: settings.get(namespace),
        put: (setting) => atOwner(namespace, putSetting, setting).then(() => readSettings([namespace])),
        delete: () => atOwner(namespace, deleteSetting).then(() => readSettings([namespace])),
      },
    };
  }

  /**
   * Which namespaces a template reads is known only once it has run. So it runs with empty ones in place of those
   * not fetched yet, and its outcome counts only when it has met none of them.
   */
  async function consult<Result>(read: (estate: Estate) => Result): Promise<Result> {
    const fetched = new Map<HostedNamespace, Contents>();
    const missed = new Set<HostedNamespace>();
    const empty = contentsOf(EMPTY_SNAPSHOT);
    const estate = estateWith((namespace) => {
      if (!fetched.has(namespace)) missed.add(namespace);
      return fetched.get(namespace) ?? empty;
    });

    async function fetch(namespace: HostedNamespace): Promise<void> {
      try {
        fetched.set(namespace, contentsOf(await atOwner(namespace, takeSnapshot)));
      } catch (error) {
        // The next run will not meet one that has been deleted meanwhile.
        if (namespaces.find(namespace.description.name) === namespace) throw error;
      }
    }

    for (;;) {
      try {
        const result = read(estate);
        if (missed.size === 0) return result;
      } catch (error) {
        if (missed.size === 0) throw error;
      }
      await Promise.all([...missed].map(fetch));
      missed.clear();
    }
  }

  function estateWith(contentsOf: ContentsOf): Estate {
    const refresh = () => readSettings(namespaces.list());
    return {
      ...base,
      list: () => namespaces.list().map((namespace) => liveOf(namespace, contentsOf)),
      find(name) {
        const namespace = namespaces.find(name);
        return namespace && liveOf(namespace, contentsOf);
      },
      consult,
      refresh,
      exclusively: (task) => exclusively(() => refresh().then(task)),
    };
  }

  return estateWith(here);
}

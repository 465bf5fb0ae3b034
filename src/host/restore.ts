/** Brings up the stored namespaces and the declared ones at the start. */

import type { ManagedNamespace } from "../api/host/contract.ts";
import { startErrors } from "../errors/host.ts";
import { pathKey } from "../resources/paths.ts";
import { type Configuration, planConfiguration } from "./configuration.ts";
import { applyDeclaredTier, describeDeclared } from "./declared-namespaces.ts";
import { estateOf } from "./estate.ts";
import { HostedNamespace, type NamespaceServices, type OpenPort } from "./hosted-namespace.ts";
import { type Namespaces, reserveNamespace } from "./namespaces.ts";
import { ANY_PORT } from "./ports.ts";
import type { NamespaceRecord } from "./registry.ts";
import { unmetered } from "./unmetered.ts";

export const DEFAULT_NAME = "busway";

export interface RestoreRequest extends Configuration {
  readonly sharedPorts: readonly number[];
  /** Own ports that the operator fixes, by the namespace's name. */
  readonly namespacePorts: ReadonlyMap<string, number>;
}

export interface Restored {
  readonly defaultNamespace: HostedNamespace;
  /** In the order asked for. */
  readonly sharedPorts: readonly number[];
  /** In a cluster, the ports that this node alone gives to namespaces. */
  readonly fixedPorts?: ReadonlyMap<ManagedNamespace, number>;
}

/** No namespace or entity changes until every port is open and every declaration has been checked. */
export async function restoreNamespaces(
  services: NamespaceServices,
  namespaces: Namespaces,
  request: RestoreRequest,
): Promise<Restored> {
  const { registry, log } = services;
  for (const keyspaceId of await registry.readOrphans()) await registry.drop(keyspaceId);
  const stored = await registry.readNamespaces();
  const former = stored.find(({ keyspaceId }) => keyspaceId === registry.host.defaultKeyspaceId);
  const declaredNames = request.declared.flatMap(({ name }) => name ?? []);
  const defaultName = declaredNames[0] ?? former?.description.name ?? DEFAULT_NAME;
  const isDefault = (name: string) => pathKey(name) === pathKey(defaultName);
  const isRelay = (name: string) => request.declared.some((one) => one.kind === "Relay" && one.name === name);

  const isRenamed = !isRelay(defaultName) && givesUpItsName(former, stored, declaredNames);
  for (const found of stored) {
    const record = isRenamed && found === former ? renamed(found, defaultName) : found;
    namespaces.add(new HostedNamespace(services, record, isDefault(record.description.name)));
  }
  const created: HostedNamespace[] = [];
  for (const name of [defaultName, ...declaredNames]) {
    if (namespaces.find(name)) continue;
    const description = describeDeclared(name, request, namespaces.pool);
    namespaces.pool.check(description);
    const namespace = await reserveNamespace(services, description, isDefault(name));
    namespaces.add(namespace);
    created.push(namespace);
  }

  const sharedPorts = await openPorts(services, namespaces, request);
  // The new ones go first: should one of them be refused, no existing one has changed.
  const all = [...new Set([...created, ...namespaces.list()])];
  for (const namespace of all) await namespace.open();
  const defaultNamespace = namespaces.get(defaultName);
  const defaultKeyspaceId = defaultNamespace.record.keyspaceId;
  await unmetered(all, async () => {
    await applyDeclaredTier(namespaces, request);
    const plans = planConfiguration(estateOf(namespaces, undefined), all, request);
    for (const { broker, entities } of plans) await broker.admin.apply(entities);
    const unchanged = new Set(stored);
    const changed = all.map(({ record }) => record).filter((record) => !unchanged.has(record));
    // A restart that changes nothing writes nothing, so that it works on a full disk.
    if (changed.length > 0 || defaultKeyspaceId !== former?.keyspaceId) {
      await registry.save(changed, { defaultKeyspaceId });
    }
    const newNames = created.map(({ description }) => description.name);
    await request.templates?.commit(log, newNames);
  });

  const { used, size } = namespaces.pool;
  if (used > size) {
    log.warn(
      { used, size },
      `The namespaces keep their ${used} messaging units, but the pool is ${size}, so none can grow.`,
    );
  }

  if (isRenamed) {
    log.info({ namespace: defaultName }, `The default namespace '${DEFAULT_NAME}' is now '${defaultName}'.`);
  } else if (former && former.keyspaceId !== defaultKeyspaceId) {
    const { name } = former.description;
    const { port } = namespaces.get(name);
    const text = `'${defaultName}' is now the default namespace. '${name}' keeps its messages and keys on port ${port}`;
    log.warn(
      { namespace: name, port },
      `${text}: 'busway namespace show ${name}' gives its connection string.`,
    );
  }
  return { defaultNamespace, sharedPorts };
}

/**
 * Nobody chose the name `busway`, so a config file's first namespace takes that one over, with its messages
 * and keys. A name that was chosen stands for a namespace of its own, whose messages no other may get.
 */
function givesUpItsName(
  former: NamespaceRecord | undefined,
  stored: readonly NamespaceRecord[],
  declaredNames: readonly string[],
): boolean {
  const [first, ...others] = declaredNames.map(pathKey);
  if (first === undefined || former?.description.name !== DEFAULT_NAME) return false;
  const isTaken = stored.some(({ description }) => pathKey(description.name) === first);
  return !isTaken && !others.includes(DEFAULT_NAME);
}

function renamed(record: NamespaceRecord, name: string): NamespaceRecord {
  return { ...record, description: { ...record.description, name } };
}

async function openPorts(services: NamespaceServices, namespaces: Namespaces, request: RestoreRequest) {
  const fixedPorts = new Map<HostedNamespace, number>();
  for (const [name, port] of request.namespacePorts) {
    const namespace = namespaces.find(name);
    if (!namespace) throw startErrors.portForUnknownNamespace(name);
    fixedPorts.set(namespace, port);
  }

  const sharedPorts: number[] = [];
  const shared = request.sharedPorts.map((port, index) => ({
    port,
    async open() {
      sharedPorts[index] = (await services.listen(port)).port;
    },
  }));
  const own = namespaces.list().flatMap((namespace) => {
    const port = fixedPorts.get(namespace) ?? namespace.port ?? (namespace.isDefault ? undefined : ANY_PORT);
    if (port === undefined) return [];
    return { port, open: async () => namespace.moveTo(await openOwnPort(services, namespace, port)) };
  });

  // Free ports are chosen last, lest the system hand out one that is about to be asked for.
  const wanted = [...shared, ...own];
  for (const { port, open } of wanted) if (port !== ANY_PORT) await open();
  for (const { port, open } of wanted) if (port === ANY_PORT) await open();
  return sharedPorts;
}

export function openOwnPort(
  services: NamespaceServices,
  namespace: HostedNamespace,
  port: number,
): Promise<OpenPort> {
  return services.listen(port, namespace).catch((error: Error) => {
    throw startErrors.ownPortUnavailable(namespace.description.name, port, error.cause);
  });
}

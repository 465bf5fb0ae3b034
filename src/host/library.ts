/** A running host, as the library offers it. */

/// <reference lib="esnext.disposable" preserve="true" />

import { type NamespaceView, viewNamespace } from "../api/host/namespace-view.ts";
import { advanceClock } from "../api/kit/clock.ts";
import { testKit } from "../api/kit/test-kit.ts";
import type { TestKit } from "../api/kit/types.ts";
import { portalUrl } from "../api/portal/portal-url.ts";
import { hostErrors } from "../errors/host.ts";
import type {
  ConnectionSettingsInput,
  EntitiesInput,
  HybridConnectionInput,
  NamespaceInput,
} from "../resources/inputs.ts";
import type { Host } from "./host.ts";

/** What is given here wins over what `config` declares. */
export interface NewNamespace extends Partial<NamespaceInput>, ConnectionSettingsInput, EntitiesInput {
  /** Left out, a random one is chosen, so that tests can run side by side. */
  readonly name?: string;
  /** A `Config.json` or a template: its path, or its parsed JSON. The new namespace is a copy of one in it. */
  readonly config?: string | object;
  /** Which namespace of `config` to copy: the first if left out. */
  readonly from?: string;
  /** The template's parameters file: its path, or its parsed JSON. */
  readonly parameters?: string | object;
  /** Values for the template's parameters, which win over the file. */
  readonly params?: Readonly<Record<string, unknown>>;
  /** They make it a Relay namespace, which has no queues or topics. */
  readonly hybridConnections?: readonly HybridConnectionInput[];
  /** Its own port. Left out, a free one is chosen. */
  readonly port?: number;
}

/** A namespace as it was when it was made, with the test kit for it. */
export interface TestNamespace extends NamespaceView, TestKit, AsyncDisposable {
  /** Closes its connections and deletes all that it holds. It may be called more than once. */
  delete(): Promise<void>;
}

export interface BuswayClock {
  /** The brokers' time, in milliseconds since the Unix epoch. */
  now(): number;
  /** Moves a manual clock by milliseconds, or by `"PT5M"` or `"5m"`. Resolves when all that fell due has happened. */
  advance(duration: number | string): Promise<void>;
}

/** Its test kit is that of the default namespace. */
export interface Busway extends TestKit, AsyncDisposable {
  /** The first shared port. */
  readonly port: number;
  readonly url: string;
  /** Opens the portal, signed in. It holds the admin token. */
  readonly portalUrl: string;
  /** Of the default namespace, for messaging and administration clients alike. */
  readonly connectionString: string;
  /** Opens the host API. */
  readonly adminToken: string;
  /** The certificate authority that TLS clients must trust. */
  readonly caFile: string;
  readonly clock: BuswayClock;
  createNamespace(namespace?: NewNamespace): Promise<TestNamespace>;
  /** Closes its connections and deletes all that it holds. */
  deleteNamespace(name: string): Promise<void>;
  /** Lets commits finish and closes every connection. No handle or timer is left. */
  close(): Promise<void>;
}

/** @internal Keeps the host out of the types that the package ships. */
export function libraryOf(host: Host): Busway {
  const { addresses, namespaces, defaultNamespace, clock } = host;
  return {
    ...testKit(() => defaultNamespace, clock),
    port: addresses.portOf(defaultNamespace),
    url: addresses.urlOf(defaultNamespace),
    get portalUrl() {
      return portalUrl(addresses.urlOf(defaultNamespace), host.adminToken.current);
    },
    get connectionString() {
      return addresses.connectionStringOf(defaultNamespace);
    },
    get adminToken() {
      return host.adminToken.current;
    },
    caFile: host.caFile,
    clock: { now: () => clock.now(), advance: (duration) => advanceClock(namespaces, duration) },
    createNamespace: (input = {}) => createNamespace(host, input),
    deleteNamespace: (name) => namespaces.delete(name),
    close: host.close,
    [Symbol.asyncDispose]: host.close,
  };
}

async function createNamespace(
  { namespaces, addresses, clock }: Host,
  input: NewNamespace,
): Promise<TestNamespace> {
  const files = { config: await contentOf(input.config), parameters: await contentOf(input.parameters) };
  const namespace = await namespaces.create({ ...input, ...files });
  const { name } = namespace.description;
  // A later namespace may have taken its name.
  const isThere = () => namespaces.find(name) === namespace;
  function ifThere() {
    if (!isThere()) throw hostErrors.unknownNamespace(name);
    return namespace;
  }
  let deleted: Promise<void> | undefined;
  function remove(): Promise<void> {
    deleted ??= isThere() ? namespaces.delete(name) : Promise.resolve();
    return deleted;
  }
  return {
    ...viewNamespace(namespace, addresses, namespace.autoscale.saved),
    ...testKit(ifThere, clock),
    delete: remove,
    [Symbol.asyncDispose]: remove,
  };
}

async function contentOf(file: string | object | undefined): Promise<object | undefined> {
  return typeof file === "string" ? (await import("../templates/files.ts")).readDocument(file) : file;
}

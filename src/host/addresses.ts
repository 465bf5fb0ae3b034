/** The addresses that clients are given, and the namespace that a host name stands for. */

import { isIP, isIPv6 } from "node:net";
import type { AdvertisedAddresses, ManagedNamespace, SharedKey } from "../api/host/contract.ts";
import { isLoopback } from "../auth/loopback.ts";
import { hostErrors } from "../errors/host.ts";
import { ROOT_RULE_NAME } from "../resources/namespace.ts";
import { pathKey } from "../resources/paths.ts";
import type { HostedNamespace } from "./hosted-namespace.ts";
import type { Namespaces } from "./namespaces.ts";
import type { Restored } from "./restore.ts";
import type { Settings } from "./settings.ts";

/** The values of `--host` with which `localhost` reaches the server. */
const REACHED_BY_LOCALHOST = ["localhost", "127.0.0.1", "0.0.0.0", "::"];

/** Docker's and Kubernetes's names, and others whose addresses no site can choose. */
const NO_SITES_DOMAIN = /\.(?:internal|svc|cluster\.local|test|servicebus\.windows\.net)$/;

const EMULATOR_KEY: SharedKey = { keyName: ROOT_RULE_NAME, key: "SAS_KEY_VALUE" };

/** The host that clients are told to dial, as a URL writes it. */
export function advertisedHost({ publicUrl, host }: Pick<Settings, "publicUrl" | "host">): string {
  if (publicUrl) return publicUrl.hostname;
  const bare = withoutBrackets(host.toLowerCase());
  if (REACHED_BY_LOCALHOST.includes(bare)) return "localhost";
  return isIPv6(bare) ? `[${bare}]` : bare;
}

/** False for a name that someone else could point at this machine. The host may carry a port. */
function isOwnHost(settings: Settings, host: string): boolean {
  const name = hostnameOf(host);
  const isOrIsUnder = (own: string) => name === own || name.endsWith(`.${own}`);
  if (isAddress(name) || isLoopback(name)) return true;
  // Nothing under an alias: a service's name may also be a top-level domain.
  return isOrIsUnder(advertisedHost(settings)) || settings.aliases.includes(name);
}

/**
 * A site can point its own name at this machine, and its page is then of the same origin. Only keys stop it, and
 * `--emulator` has none. A name without a dot is no site's, but a container's.
 */
export function isOwnPageHost(settings: Settings, host: string | undefined): boolean {
  if (!settings.isEmulator) return true;
  if (host === undefined) return false;
  return !host.includes(".") || NO_SITES_DOMAIN.test(hostnameOf(host)) || isOwnHost(settings, host);
}

export class Addresses implements AdvertisedAddresses {
  readonly #settings: Settings;
  readonly #namespaces: Namespaces;
  readonly #default: HostedNamespace;
  readonly #restored: Restored;
  readonly #sharedPort: number;
  readonly #publicUrl: URL | undefined;
  readonly #host: string;

  constructor(settings: Settings, namespaces: Namespaces, restored: Restored) {
    this.#settings = settings;
    this.#namespaces = namespaces;
    this.#restored = restored;
    this.#default = restored.defaultNamespace;
    this.#sharedPort = restored.sharedPorts[0] ?? 0;
    this.#publicUrl = settings.publicUrl;
    this.#host = advertisedHost(settings);
  }

  /** As another node of the cluster gives them. */
  ofNode(host: string, sharedPort: number): Addresses {
    const restored = { defaultNamespace: this.#default, sharedPorts: [sharedPort] };
    return new Addresses({ ...this.#settings, host }, this.#namespaces, restored);
  }

  portOf(namespace: ManagedNamespace): number {
    if (namespace.isDefault) return this.#sharedPort;
    return this.#restored.fixedPorts?.get(namespace) ?? namespace.port ?? this.#sharedPort;
  }

  urlOf(namespace: ManagedNamespace): string {
    return `${this.#isSecure ? "https" : "http"}://${this.#authorityOf(namespace)}`;
  }

  connectionStringOf(
    namespace: ManagedNamespace,
    { keyName, key, entity } = this.#usualKey(namespace),
  ): string {
    return [
      `Endpoint=sb://${this.#authorityOf(namespace)}`,
      `SharedAccessKeyName=${keyName}`,
      `SharedAccessKey=${key}`,
      ...(entity === undefined ? [] : [`EntityPath=${entity}`]),
      // To the SDKs this means no more than "without TLS".
      ...(this.#isSecure ? [] : ["UseDevelopmentEmulator=true"]),
    ].join(";");
  }

  isOwnHost(host: string): boolean {
    return isOwnHost(this.#settings, host);
  }

  /** `owner` is the namespace whose own port was dialled. The host may carry a port. */
  namespaceAt(owner: HostedNamespace | undefined, host = ""): HostedNamespace {
    if (owner) {
      const { name } = owner.description;
      if (this.#namespaces.find(name) !== owner) throw hostErrors.unknownNamespace(name);
      return owner;
    }
    const name = hostnameOf(host);
    // The default's own address stays its own, even if a namespace is named like the first label.
    if (name === this.#host || name === "localhost") return this.#default;
    const domain = `.${this.#host}`;
    if (this.#publicUrl && name.endsWith(domain)) return this.#namespaces.get(name.slice(0, -domain.length));
    const [firstLabel = ""] = name.split(".", 1);
    return this.#namespaces.find(firstLabel) ?? this.#default;
  }

  #usualKey(namespace: ManagedNamespace): SharedKey {
    return this.#settings.isEmulator ? EMULATOR_KEY : rootKey(namespace);
  }

  get #isSecure(): boolean {
    if (this.#publicUrl) return this.#publicUrl.protocol === "https:";
    return !isLoopback(this.#host) && !this.#settings.isEmulator;
  }

  /** A balancer passes on the public port alone, so under a public name a namespace gets a subdomain. */
  #authorityOf(namespace: ManagedNamespace): string {
    const publicUrl = this.#publicUrl;
    if (publicUrl && namespace.isDefault) return publicUrl.host;
    if (publicUrl && !isAddress(this.#host))
      return `${pathKey(namespace.description.name)}.${publicUrl.host}`;
    return `${this.#host}:${this.portOf(namespace)}`;
  }
}

function rootKey({ description }: ManagedNamespace): SharedKey {
  const rule = description.authorizationRules.find(({ name }) => pathKey(name) === pathKey(ROOT_RULE_NAME));
  if (!rule) throw hostErrors.keyNotFound(ROOT_RULE_NAME);
  return { keyName: rule.name, key: rule.primaryKey };
}

/** Without the port, and without the dot that may close a name. */
function hostnameOf(host: string): string {
  return host.toLowerCase().replace(/\.?(?::\d+)?$/, "");
}

function isAddress(hostname: string): boolean {
  return isIP(withoutBrackets(hostname)) !== 0;
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, "$1");
}

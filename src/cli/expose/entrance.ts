/** The two ways in which `expose` gets to listen: with the admin token, or with a key. */

import type { TokenView } from "../../api/host/namespace-routes.ts";
import type { HybridConnectionView } from "../../api/host/relay-routes.ts";
import { isLoopback } from "../../auth/loopback.ts";
import { signSas } from "../../auth/sas.ts";
import { exposeErrors } from "../../errors/expose.ts";
import { pathKey } from "../../resources/paths.ts";
import type { Clock } from "../../time/clock.ts";
import { Client } from "../client.ts";
import { chooseRelayNamespace, findHybridConnection, hybridPath, sparing } from "../relay-namespace.ts";
import { type Admission, TOKEN_LIFETIME_MS } from "./listener.ts";

const SENDER_TOKEN_LIFETIME = "P1D";

export interface Entrance extends Partial<TokenView> {
  readonly name: string;
  readonly namespace?: string;
  /** For HTTP senders. */
  readonly url: string;
  /** Undefined if a key is all that is known. */
  readonly requiresClientAuthorization?: boolean;
  admit(): Promise<Admission>;
}

interface Wanted {
  readonly name: string;
  readonly namespace?: string;
  readonly anonymous?: boolean;
}

/** Makes what is missing, but only now: what an operator deletes later stays deleted. */
export async function adminEntrance(wanted: Wanted): Promise<Entrance> {
  const client = await Client.connect();
  const namespace = await chooseRelayNamespace(client, { ...wanted, mayCreate: true });
  const path = hybridPath(namespace, wanted.name);
  if (!(await findHybridConnection(client, namespace, wanted.name))) {
    await client.call("POST", hybridPath(namespace), { name: wanted.name }).catch(sparing("alreadyExists"));
  }
  if (wanted.anonymous) await client.call("PATCH", path, { requiresClientAuthorization: false });
  const { name, url, requiresClientAuthorization } = await client.call<HybridConnectionView>("GET", path);
  const forSenders = requiresClientAuthorization
    ? await client.call<TokenView>("POST", `${path}/tokens`, { lifetime: SENDER_TOKEN_LIFETIME })
    : {};

  /** The server is looked for anew, since it may have come back on another port. */
  async function admit(): Promise<Admission> {
    const current = await Client.connect();
    const advertised = new URL((await current.call<HybridConnectionView>("GET", path)).url);
    const request = { right: "Listen", lifetime: `PT${TOKEN_LIFETIME_MS / 1000}S` };
    const { token } = await current.call<TokenView>("POST", `${path}/tokens`, request);
    const local = new URL(current.url);
    // A server on this machine is reached without its public name and certificate.
    const isLocal = local.protocol === "http:" && advertised.protocol === "https:";
    return isLocal
      ? { token, url: local, host: `${namespace}.localhost:${local.port}` }
      : { token, url: advertised };
  }
  return { name, namespace, url, requiresClientAuthorization, ...forSenders, admit };
}

export function keyEntrance(connectionString: string, name: string, clock: Clock): Entrance {
  const pairs = connectionString.split(";").map((pair) => /^\s*([^=]*?)\s*=\s*(.*?)\s*$/s.exec(pair) ?? []);
  const fields = new Map(pairs.map(([, key = "", value]) => [key.toLowerCase(), value]));
  const required = (key: string) => {
    const value = fields.get(key.toLowerCase());
    if (!value) throw exposeErrors.badConnectionString(key);
    return value;
  };

  const isPlain = fields.get("usedevelopmentemulator")?.toLowerCase() === "true";
  const origin = required("Endpoint").replace(/^(?:\w+:\/\/)?/, isPlain ? "http://" : "https://");
  if (!URL.canParse(origin)) throw exposeErrors.badConnectionString("Endpoint");
  const url = new URL(origin);
  if (isPlain && !isLoopback(url.hostname)) throw exposeErrors.plainRelay(url.hostname);
  const entity = fields.get("entitypath") ?? name;
  if (pathKey(entity) !== pathKey(name)) throw exposeErrors.otherEntity(entity, name);

  const signer = {
    resource: `${url.origin}/${name}`,
    keyName: required("SharedAccessKeyName"),
    key: required("SharedAccessKey"),
  };
  const admit = async () => ({
    url,
    token: signSas({ ...signer, expiresAtMs: clock.now() + TOKEN_LIFETIME_MS }),
  });
  return { name, url: signer.resource, admit };
}

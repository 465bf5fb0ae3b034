/** Hybrid connections, who is connected at each, and tokens for them. */

import type { FastifyInstance, FastifyRequest } from "fastify";
import { signSas } from "../../auth/sas.ts";
import { catalogErrors } from "../../errors/catalog.ts";
import { hostErrors } from "../../errors/host.ts";
import type { LiveParty } from "../../relay/party.ts";
import type { AuthorizationRule, Right } from "../../resources/descriptions.ts";
import { readChoice, Shape, withChanges } from "../../resources/fields.ts";
import { describeHybridConnection, type HybridConnection } from "../../resources/hybrid-connection.ts";
import { pathKey } from "../../resources/paths.ts";
import type { ManagedNamespace } from "./contract.ts";
import type { TokenView } from "./namespace-routes.ts";
import { bodyOf, type HostAccess, namespaceIn, pageOf, parameter, readDurationMs } from "./request.ts";

const TOKEN = new Shape("a token", ["right", "lifetime"]);
const KEY_NAMES = { Send: "sender", Listen: "listener" } as const;
const PARTIES_MAX = 100;

export interface HybridConnectionView {
  readonly name: string;
  readonly namespace: string;
  /** For HTTP senders. */
  readonly url: string;
  /** For WebSocket senders. */
  readonly webSocketUrl: string;
  readonly requiresClientAuthorization: boolean;
  readonly userMetadata?: string;
  readonly listenerCount: number;
  readonly senderCount: number;
  readonly createdAt: string;
  readonly updatedAt: string;
}

export type PartyView = Omit<LiveParty, "openedAtMs"> & { readonly openedAt: string };

/** The lists hold the oldest hundred. */
export interface LiveHybridConnectionView extends HybridConnectionView {
  readonly listeners: readonly PartyView[];
  readonly senders: readonly PartyView[];
}

export function relayRoutes(app: FastifyInstance, host: HostAccess): void {
  const collectionIn = (request: FastifyRequest) => namespaceIn(request, host).hybridConnections;
  const connectionIn = (request: FastifyRequest) => collectionIn(request).get(parameter(request, "name"));

  function view(request: FastifyRequest, connection: HybridConnection): HybridConnectionView {
    const namespace = namespaceIn(request, host);
    const { name, requiresClientAuthorization, userMetadata } = connection;
    const origin = host.addressesFor(request).urlOf(namespace);
    const { listeners, senders } = namespace.relay.counts(name);
    return {
      name,
      namespace: namespace.description.name,
      url: `${origin}/${name}`,
      webSocketUrl: `${origin.replace(/^http/, "ws")}/$hc/${name}?sb-hc-action=connect`,
      requiresClientAuthorization,
      userMetadata,
      listenerCount: listeners,
      senderCount: senders,
      createdAt: new Date(connection.createdAtMs).toISOString(),
      updatedAt: new Date(connection.updatedAtMs).toISOString(),
    };
  }

  app.get("/hybrid-connections", async (request) => {
    const { skip, top } = pageOf(request);
    const page = collectionIn(request)
      .list()
      .slice(skip, skip + top);
    return page.map((connection) => view(request, connection));
  });

  app.post("/hybrid-connections", async (request, reply) => {
    const description = describeHybridConnection(bodyOf(request), host.newKey);
    const created = await collectionIn(request).revise(description.name, (current) => {
      if (current) throw catalogErrors.alreadyExists(current.name);
      return description;
    });
    return reply.code(201).send(view(request, created));
  });

  app.get("/hybrid-connections/:name", async (request): Promise<LiveHybridConnectionView> => {
    const connection = connectionIn(request);
    const { listeners, senders } = namespaceIn(request, host).relay.live(connection.name);
    return { ...view(request, connection), listeners: viewParties(listeners), senders: viewParties(senders) };
  });

  app.patch("/hybrid-connections/:name", async (request) => {
    const changed = await collectionIn(request).change(parameter(request, "name"), (current) => {
      const next = describeHybridConnection(withChanges(current, bodyOf(request)), host.newKey);
      if (next.name !== current.name) throw hostErrors.nameIsFixed(current.name);
      return next;
    });
    return view(request, changed);
  });

  app.delete("/hybrid-connections/:name", async (request) => {
    const { name } = connectionIn(request);
    await collectionIn(request).delete(name);
    return { deleted: name };
  });

  app.post("/hybrid-connections/:name/tokens", async (request): Promise<TokenView> => {
    const fields = TOKEN.read(bodyOf(request));
    const right = readChoice("right", fields.right ?? "Send", ["Send", "Listen"]);
    const lifetimeMs = readDurationMs("lifetime", fields.lifetime ?? "PT1H");
    const namespace = namespaceIn(request, host);
    const resource = view(request, connectionIn(request)).url;
    const rule = await ruleFor(namespace, parameter(request, "name"), right, host.newKey);
    const expiresAtMs = namespace.quotas.realClock.now() + lifetimeMs;
    const token = signSas({ resource, keyName: rule.name, key: rule.primaryKey, expiresAtMs });
    return { token, expiresAt: new Date(expiresAtMs).toISOString() };
  });
}

/** A token has every right of the key that signs it, so it needs a key with that right alone. One is made if need be. */
async function ruleFor(
  { hybridConnections }: ManagedNamespace,
  name: string,
  right: keyof typeof KEY_NAMES,
  newKey: () => string,
): Promise<AuthorizationRule> {
  const fits = ({ rights }: { rights: readonly Right[] }) => rights.length === 1 && rights[0] === right;
  const { authorizationRules } = await hybridConnections.change(name, (current) => {
    if (current.authorizationRules.some(fits)) return current;
    const added = { name: KEY_NAMES[right], rights: [right] };
    const isTaken = current.authorizationRules.some((rule) => pathKey(rule.name) === added.name);
    const rule = isTaken ? { ...added, name: `${added.name}-only` } : added;
    return describeHybridConnection(
      { ...current, authorizationRules: [...current.authorizationRules, rule] },
      newKey,
    );
  });
  return authorizationRules.find(fits) as AuthorizationRule;
}

function viewParties(parties: readonly LiveParty[]): PartyView[] {
  return parties
    .slice(0, PARTIES_MAX)
    .map(({ openedAtMs, ...party }) => ({ ...party, openedAt: new Date(openedAtMs).toISOString() }));
}

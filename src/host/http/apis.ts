/** Mounts the HTTP APIs. Fastify is slow to load, so this file waits for the first request that needs it. */

import type { IncomingMessage } from "node:http";
import Fastify, { type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { ARM_PATH, armApi, isArmRequest } from "../../api/arm/arm-api.ts";
import type { ManagedNamespace } from "../../api/host/contract.ts";
import { refuse } from "../../api/host/error-body.ts";
import { hostApi } from "../../api/host/host-api.ts";
import { rewriteScrapeUrl, scrapeRoutes } from "../../api/host/scrape-routes.ts";
import { portalRoutes } from "../../api/portal/portal-routes.ts";
import { serviceBusHttp } from "../../api/service-bus-http.ts";
import { newKey } from "../../auth/secrets.ts";
import { hostErrors } from "../../errors/host.ts";
import { checkAddress } from "../../resources/network.ts";
import type { Management } from "../../templates/management/management.ts";
import type { Addresses } from "../addresses.ts";
import { clusterAdmin } from "../cluster/control/nodes.ts";
import type { HostedNamespace } from "../hosted-namespace.ts";
import { requestPeer } from "../transport/requests.ts";
import type { Site } from "./site.ts";

/** Room for the longest address, with every character escaped. */
const PARAMETER_LENGTH_MAX = 2048;

export async function createApis(
  site: Site,
  ownerOf: (request: IncomingMessage) => HostedNamespace | undefined,
): Promise<FastifyInstance> {
  const { settings, namespaces, addresses, adminToken, realClock, cluster } = site;
  const { log, publicUrl } = settings;
  const hostOf = ({ raw }: FastifyRequest) => requestPeer(raw).host;
  const namespaceOf = (request: FastifyRequest) =>
    addressesFor(request).namespaceAt(ownerOf(request.raw), hostOf(request));

  function addressesFor({ raw }: FastifyRequest): Addresses {
    const entry = cluster?.entryOf(raw);
    return entry?.sharedPort === undefined ? addresses : addresses.ofNode(entry.host, entry.sharedPort);
  }

  async function forward(request: FastifyRequest, reply: FastifyReply, { description }: ManagedNamespace) {
    // The owner must see the path as it came, not as it was rewritten for routing.
    request.raw.url = request.originalUrl;
    const isAnswered = await cluster?.forward(request.raw, reply.raw, namespaces.get(description.name));
    if (isAnswered) reply.hijack();
    return isAnswered === true;
  }

  /** The network rules guard Service Bus's own APIs. The host's stay open, so that rules can be mended. */
  function guardedNamespaceOf(request: FastifyRequest): HostedNamespace {
    const namespace = namespaceOf(request);
    checkAddress(namespace.description.network, requestPeer(request.raw).address);
    return namespace;
  }

  function baseUrlOf(request: FastifyRequest): string {
    const { host, isSecure } = requestPeer(request.raw);
    if (publicUrl || host === undefined) return addresses.urlOf(namespaceOf(request));
    return `${isSecure ? "https" : "http"}://${host}`;
  }

  let loaded: Promise<Management> | undefined;
  async function management(): Promise<Management> {
    loaded ??= import("../management.ts").then(({ managementOf }) => managementOf(site));
    await (await loaded).refresh();
    return loaded;
  }
  const resources = async () => (await management()).resources;

  const app = Fastify({
    rewriteUrl: (request) => (isArmRequest(request) ? ARM_PATH : rewriteScrapeUrl(request)),
    routerOptions: { maxParamLength: PARAMETER_LENGTH_MAX },
    // Fastify's own refusals quote the URL, whose query may hold a token.
    frameworkErrors: (_error, _request, reply) =>
      refuse(reply, hostErrors.badRequest("its URL is malformed or too long")),
  });
  app.setNotFoundHandler((_request, reply) => refuse(reply, hostErrors.noRoute()));
  const host = {
    namespaces,
    addresses,
    adminToken,
    hostOf,
    namespaceOf,
    newKey,
    resources,
    management,
    log,
    addressesFor,
    forward,
    cluster: cluster && clusterAdmin(cluster, namespaces),
  };
  portalRoutes(app, host);
  app.register(hostApi, { prefix: "/$busway", host });
  app.register(scrapeRoutes, { host });
  app.register(armApi, { host: { ...host, realClock, baseUrlOf } });
  app.register(serviceBusHttp, { namespaceOf: guardedNamespaceOf, baseUrlOf, log });
  await app.ready();
  return app;
}

/** What every route reads from a request. */

import type { FastifyReply, FastifyRequest } from "fastify";
import type { Administration, EntityInfo, Page } from "../../broker/contract.ts";
import { hostErrors } from "../../errors/host.ts";
import { resourceErrors } from "../../errors/resources.ts";
import type { Log } from "../../log.ts";
import { parseDuration } from "../../resources/duration.ts";
import { isObject, readBetween, readText, Shape } from "../../resources/fields.ts";
import type { EntityKind } from "../../resources/properties.ts";
import type { ResourceManager } from "../../templates/arm/resource-manager.ts";
import type { Management } from "../../templates/management/management.ts";
import type { ClusterAdmin } from "./cluster-view.ts";
import type {
  AdminCredential,
  AdvertisedAddresses,
  ManagedNamespace,
  NamespaceDirectory,
} from "./contract.ts";
import { CURRENT_NAMESPACE, PAGE_SIZE_MAX } from "./terms.ts";

export interface HostAccess {
  readonly namespaces: NamespaceDirectory;
  readonly addresses: AdvertisedAddresses;
  readonly adminToken: AdminCredential;
  readonly log: Log;
  /** Absent if the server is no node of one. */
  readonly cluster?: ClusterAdmin;
  /** The host that the client asked for, as a trusted proxy reports it if there is one. */
  hostOf(request: FastifyRequest): string | undefined;
  /** The namespace that the request's port and host choose. */
  namespaceOf(request: FastifyRequest): ManagedNamespace;
  /** The addresses of the node that the client asked, which in a cluster may not be this one. */
  addressesFor(request: FastifyRequest): AdvertisedAddresses;
  /** Has the namespace's owner answer the request, whose body is unread. False if this node is the owner. */
  forward(request: FastifyRequest, reply: FastifyReply, namespace: ManagedNamespace): Promise<boolean>;
  newKey(): string;
  /** Templates and Resource Manager's view of the namespaces. It loads at the first call. */
  resources(): Promise<ResourceManager>;
  /** The same, with resource groups, past deployments and the activity log. */
  management(): Promise<Management>;
}

const PAGE = new Shape("the query", ["skip", "top"]);

export function parameter(request: FastifyRequest, name: string): string {
  return (request.params as Record<string, string | undefined>)[name] ?? "";
}

export function bearerTokenOf({ headers }: FastifyRequest): string {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
}

/** Call it again after any wait that the caller can draw out, since the token may have been rotated meanwhile. */
export async function checkAdminToken(request: FastifyRequest, { adminToken }: HostAccess): Promise<void> {
  if (!(await adminToken.matches(bearerTokenOf(request)))) throw hostErrors.wrongAdminToken();
}

export function namespaceIn(request: FastifyRequest, host: HostAccess): ManagedNamespace {
  const name = parameter(request, "namespace");
  return name === CURRENT_NAMESPACE ? host.namespaceOf(request) : host.namespaces.get(name);
}

export function bodyOf({ body = {} }: FastifyRequest): Record<string, unknown> {
  if (!isObject(body)) throw resourceErrors.notAnObject("the request's body", body);
  return body;
}

export function pageOf(request: FastifyRequest): Page {
  const { skip = 0, top = PAGE_SIZE_MAX } = PAGE.read(request.query);
  return { skip: readBetween("skip", skip, 0), top: readBetween("top", top, 1, PAGE_SIZE_MAX) };
}

export function readDurationMs(name: string, value: unknown): number {
  const ms = parseDuration(readText(name, value));
  if (ms !== undefined && ms > 0) return ms;
  throw resourceErrors.invalidValue(name, value, "an ISO 8601 duration above zero, such as PT30S or P1D");
}

/** Queues and topics share their names, and a command for one kind must never reach the other. */
export function findEntity(admin: Administration, kinds: readonly EntityKind[], path: string): EntityInfo {
  const entity = admin.find(path);
  if (entity && kinds.includes(entity.description.kind)) return entity;
  throw hostErrors.entityNotFound(kinds.join(" or "), path);
}

/** Aborts when the caller hangs up. */
export function goneSignal(reply: FastifyReply): AbortSignal {
  const gone = new AbortController();
  reply.raw.once("close", () => gone.abort());
  return gone.signal;
}

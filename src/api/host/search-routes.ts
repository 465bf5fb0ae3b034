/** Finding entities, and trying a message against a topic's rules. */

import type { FastifyInstance } from "fastify";
import type { EntityInfo } from "../../broker/contract.ts";
import { type Backlog, ENTITY_ORDERS, type Totals } from "../../broker/inspection/find-entities.ts";
import { toBuswayError } from "../../errors/busway-error.ts";
import type { EntityDescription } from "../../resources/descriptions.ts";
import { readBetween, readChoice, readOptionalText, readText, Shape } from "../../resources/fields.ts";
import { ENTITY_KINDS } from "../../resources/properties.ts";
import type { ManagedNamespace } from "./contract.ts";
import { type EntityView, viewEntity } from "./entity-routes.ts";
import { readMessage } from "./message-json.ts";
import { bodyOf, findEntity, type HostAccess, namespaceIn, parameter } from "./request.ts";
import { PAGE_SIZE_MAX } from "./terms.ts";

const SUMMARIES = new Shape("the query", ["name"]);
const SEARCH = new Shape("the query", ["kind", "topic", "search", "order", "skip", "top"]);

export type FoundEntityView = EntityView & EntityDescription & { readonly backlog: Backlog };

export interface FoundEntitiesView {
  readonly total: number;
  readonly entities: readonly FoundEntityView[];
}

export interface SummaryView extends Totals {
  readonly name: string;
  readonly hybridConnections: number;
  readonly connections: number;
  /** Of its messaging units; null below Premium. */
  readonly cpuPercent: number | null;
}

export function summaryRoute(app: FastifyInstance, host: HostAccess): void {
  app.get("/summaries", async (request) => {
    const { name } = SUMMARIES.read(request.query);
    const names = [name ?? []].flat().map((one) => readText("name", one));
    const { namespaces } = host;
    const wanted = names.length === 0 ? namespaces.list() : names.map((one) => namespaces.get(one));
    // One that is not being served is left out, so that it hides none of the others.
    const summaries = wanted.map((namespace) =>
      namespaces.atOwner(namespace, viewSummary).catch(unlessUnserved),
    );
    return (await Promise.all(summaries)).flat();
  });
}

function unlessUnserved(error: unknown): [] {
  if (["serverBusy", "notFound"].includes(toBuswayError(error).kind)) return [];
  throw error;
}

export function searchRoutes(app: FastifyInstance, host: HostAccess): void {
  app.get("/entities", async (request): Promise<FoundEntitiesView> => {
    const { kind, topic, search, order = "name", skip = 0, top = PAGE_SIZE_MAX } = SEARCH.read(request.query);
    const { total, entities } = namespaceIn(request, host).broker.inspector.findEntities({
      kind: readChoice("kind", kind, ENTITY_KINDS),
      topicName: readOptionalText("topic", topic),
      text: readOptionalText("search", search)?.trim(),
      order: readChoice("order", order, ENTITY_ORDERS),
      skip: readBetween("skip", skip, 0),
      top: readBetween("top", top, 1, PAGE_SIZE_MAX),
    });
    return { total, entities: entities.map(viewFound) };
  });

  app.get("/entities/:path", async (request) => {
    const { admin, inspector } = namespaceIn(request, host).broker;
    findEntity(admin, ENTITY_KINDS, parameter(request, "path"));
    return viewFound(inspector.entity(parameter(request, "path")));
  });

  app.post("/topics/:topic/test", async (request) => {
    const { admin, inspector } = namespaceIn(request, host).broker;
    const { name } = findEntity(admin, ["topic"], parameter(request, "topic")).description;
    return inspector.tryMessage(name, readMessage(bodyOf(request)));
  });
}

function viewFound(entity: EntityInfo & { readonly backlog: Backlog }): FoundEntityView {
  return { ...viewEntity(entity), backlog: entity.backlog } as FoundEntityView;
}

export function viewSummary({
  description,
  broker,
  hybridConnections,
  connections,
  budget,
}: ManagedNamespace): SummaryView {
  return {
    name: description.name,
    ...broker.inspector.totals(),
    hybridConnections: hybridConnections.size,
    connections: connections.size,
    cpuPercent: budget.usage().cpuPercent ?? null,
  };
}

/** A namespace's quotas. */

import type { FastifyInstance, FastifyRequest } from "fastify";
import { Shape } from "../../resources/fields.ts";
import { quotaChange, readQuotaName } from "../../resources/quotas/changes.ts";
import { withTags } from "../../resources/tags.ts";
import { keeperOf, viewQuotas } from "./quota-view.ts";
import { bodyOf, type HostAccess, namespaceIn, parameter } from "./request.ts";

const CHANGE = new Shape("a quota's change", ["limit"]);

export function quotaRoutes(app: FastifyInstance, host: HostAccess): void {
  const { namespaces } = host;
  const nameIn = (request: FastifyRequest) => readQuotaName(parameter(request, "name"));
  const viewAll = (request: FastifyRequest) => viewQuotas(namespaceIn(request, host), namespaces);
  const viewOne = (request: FastifyRequest) =>
    viewQuotas(namespaceIn(request, host), namespaces, [nameIn(request)]).quotas[0];

  async function change(request: FastifyRequest, limit: unknown) {
    const name = nameIn(request);
    const changes = quotaChange(name, limit);
    await namespaces.update(keeperOf(name, namespaceIn(request, host), namespaces).description.name, {
      revise: (description) => ({ ...description, tags: withTags(description.tags, changes) }),
    });
    return viewOne(request);
  }

  app.get("/quotas", async (request) => viewAll(request));
  app.get("/quotas/:name", async (request) => viewOne(request));
  app.patch("/quotas/:name", async (request) =>
    change(request, CHANGE.required(CHANGE.read(bodyOf(request)), "limit")),
  );
  app.delete("/quotas/:name", async (request) => change(request, null));
}

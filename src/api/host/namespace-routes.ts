import type { FastifyInstance, FastifyRequest } from "fastify";
import { readChoice, readText, Shape } from "../../resources/fields.ts";
import { TIERS } from "../../resources/namespace.ts";
import { CONNECTION_SETTINGS, connectionChanges } from "../../resources/quotas/changes.ts";
import { withTags } from "../../resources/tags.ts";
import type { ManagedNamespace, NamespaceChange } from "./contract.ts";
import { viewNamespace } from "./namespace-view.ts";
import { bodyOf, type HostAccess, namespaceIn, pageOf, readDurationMs } from "./request.ts";

const CHANGES = new Shape("a namespace's changes", ["tier", "units", "port", ...CONNECTION_SETTINGS]);
const TOKEN = new Shape("a token", ["role", "entity", "lifetime"]);

export interface TokenView {
  readonly token: string;
  readonly expiresAt: string;
}

export function namespaceRoutes(app: FastifyInstance, host: HostAccess): void {
  const { namespaces } = host;

  async function view(request: FastifyRequest, namespace: ManagedNamespace) {
    const setting = await namespaces.settingOf(namespace.description.name);
    return viewNamespace(namespace, host.addressesFor(request), setting);
  }

  app.get("/namespaces", async (request) => {
    const { skip, top } = pageOf(request);
    const page = namespaces.list().slice(skip, skip + top);
    return Promise.all(page.map((namespace) => view(request, namespace)));
  });

  app.post("/namespaces", async (request, reply) => {
    const namespace = await namespaces.create(bodyOf(request));
    return reply.code(201).send(await view(request, namespace));
  });

  app.get("/namespaces/:namespace", async (request) => view(request, namespaceIn(request, host)));

  app.patch("/namespaces/:namespace", async (request) => {
    const { port, ...changes } = CHANGES.read(bodyOf(request));
    const { name } = namespaceIn(request, host).description;
    const change: NamespaceChange = {
      port,
      revise(description) {
        const tier = readChoice("tier", changes.tier ?? description.tier, TIERS);
        // The units that it had belong to the tier that it had.
        const units = changes.units ?? (tier === description.tier ? description.units : undefined);
        return { ...description, tier, units, tags: withTags(description.tags, connectionChanges(changes)) };
      },
    };
    const changed =
      changes.units === undefined ? namespaces.update(name, change) : namespaces.scaleManually(name, change);
    return view(request, await changed);
  });

  app.delete("/namespaces/:namespace", async (request) => {
    const { name } = namespaceIn(request, host).description;
    await namespaces.delete(name);
    return { deleted: name };
  });

  app.post("/namespaces/:namespace/tokens", async (request): Promise<TokenView> => {
    const fields = TOKEN.read(bodyOf(request));
    const { token, expiresAtMs } = await namespaceIn(request, host).bearer.issue({
      role: readText("role", TOKEN.required(fields, "role")),
      entity: fields.entity === undefined ? undefined : readText("entity", fields.entity),
      lifetimeMs: fields.lifetime === undefined ? undefined : readDurationMs("lifetime", fields.lifetime),
    });
    return { token, expiresAt: new Date(expiresAtMs).toISOString() };
  });

  app.delete("/namespaces/:namespace/tokens", async (request) => {
    const { name } = namespaceIn(request, host).description;
    await namespaces.revokeTokens(name);
    return { revoked: name };
  });
}

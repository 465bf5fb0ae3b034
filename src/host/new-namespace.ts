/** Reads a request for a namespace. It changes nothing. */

import { randomBytes } from "node:crypto";
import { newKey } from "../auth/secrets.ts";
import { testingErrors } from "../errors/testing.ts";
import { declareEntities } from "../resources/declarations.ts";
import { Shape } from "../resources/fields.ts";
import { describeHybridConnections } from "../resources/hybrid-connection.ts";
import type { EntitiesInput } from "../resources/inputs.ts";
import { describeNamespace } from "../resources/namespace.ts";
import { CONNECTION_SETTINGS, withConnectionTags } from "../resources/quotas/changes.ts";
import { Quotas } from "../resources/quotas/quotas.ts";
import type { Estate } from "../templates/arm/estate.ts";
import { ANY_PORT, readPort } from "./ports.ts";

const NEW_NAMESPACE = new Shape("a namespace", [
  "name",
  "kind",
  "tier",
  "units",
  "tags",
  ...CONNECTION_SETTINGS,
  "authorizationRules",
  "port",
  "queues",
  "topics",
  "hybridConnections",
  "config",
  "from",
  "parameters",
  "params",
]);

export async function readNewNamespace(input: unknown, host: { estate(): Estate; isEmulator: boolean }) {
  const { config, from, parameters, params, ...rest } = NEW_NAMESPACE.read(input);
  const { port = ANY_PORT, queues, topics, hybridConnections, ...given } = rest;
  const stray = Object.entries({ from, parameters, params }).find(([, value]) => value !== undefined);
  if (stray && config === undefined) throw testingErrors.needsConfig(stray[0]);
  given.name ??= `test-${randomBytes(6).toString("hex")}`;
  if (hybridConnections) given.kind ??= "Relay";

  const Blueprint = config === undefined ? undefined : (await import("./blueprint.ts")).Blueprint;
  const blueprint =
    Blueprint &&
    new Blueprint({ config, from, parameters, params }, given.tier, host.estate(), host.isEmulator);
  const description = describeNamespace(
    withConnectionTags(blueprint?.propertiesWith(given) ?? given),
    newKey,
  );
  const options = { newKey, namespaceName: description.name, quotas: new Quotas(description) };
  const own = declareEntities({ queues, topics } as EntitiesInput, description.tier, options);
  return {
    description,
    entities: blueprint?.entitiesFor(description, own) ?? own,
    hybridConnections: [
      ...(blueprint?.hybridConnections ?? []),
      ...describeHybridConnections(hybridConnections, newKey),
    ],
    setting: blueprint?.settingFor(description),
    port: readPort(port),
  };
}

/** Deploys, previews and exports Resource Manager templates. */

import type { FastifyInstance, FastifyRequest } from "fastify";
import { resourceErrors } from "../../errors/resources.ts";
import { isObject, readAt, readBoolean, readOptionalText, readText, Shape } from "../../resources/fields.ts";
import { DEFAULT_RESOURCE_GROUP, DEFAULT_SUBSCRIPTION_ID, readGroupName } from "../../resources/placement.ts";
import type { DeploymentRequest } from "../../templates/deployment/deploy.ts";
import type { Document } from "../../templates/deployment/source.ts";
import { listDeployments } from "./deployment-list.ts";
import { bodyOf, type HostAccess, namespaceIn } from "./request.ts";

const DEPLOYMENT = new Shape("a deployment", [
  "template",
  "parameters",
  "values",
  "name",
  "resourceGroup",
  "location",
]);
const DOCUMENT = new Shape("a file", ["name", "content", "isGenerated"]);
const EXPORT = new Shape("the query", ["resourceGroup"]);

function readDocument(property: string, input: unknown): Document {
  return readAt([property], () => {
    const fields = DOCUMENT.read(input);
    return {
      name: readText("name", fields.name ?? property),
      content: DOCUMENT.required(fields, "content"),
      isGenerated: readBoolean("isGenerated", fields.isGenerated ?? false),
    };
  });
}

function readRequest(request: FastifyRequest, isWhatIf: boolean): DeploymentRequest {
  const fields = DEPLOYMENT.read(bodyOf(request));
  const { parameters, values = {} } = fields;
  if (!isObject(values)) throw resourceErrors.notAnObject("the parameters' values", values);
  return {
    template: readDocument("template", DEPLOYMENT.required(fields, "template")),
    parameters: parameters === undefined ? undefined : readDocument("parameters", parameters),
    values,
    deploymentName: readOptionalText("name", fields.name),
    resourceGroup: readOptionalText("resourceGroup", fields.resourceGroup),
    location: readOptionalText("location", fields.location),
    isWhatIf,
  };
}

export function templateRoutes(app: FastifyInstance, host: HostAccess): void {
  const usualGroup = { subscriptionId: DEFAULT_SUBSCRIPTION_ID, resourceGroup: DEFAULT_RESOURCE_GROUP };

  async function deploy(request: DeploymentRequest) {
    const management = await host.management();
    return management.inTurn(() => management.deploy(request));
  }

  app.post("/deployments", (request) => deploy(readRequest(request, false)));
  app.post("/deployments/what-if", (request) => deploy(readRequest(request, true)));

  app.post("/deployments/parameters", async (request) => {
    const { declaredParameters } = await import("../../templates/deployment/declared-parameters.ts");
    return declaredParameters(readRequest(request, true));
  });

  app.get("/deployments", async () => {
    const management = await host.management();
    return management.inTurn(() => listDeployments(management));
  });

  app.get("/template", async (request) => {
    const resourceGroup = readGroupName(EXPORT.read(request.query).resourceGroup ?? DEFAULT_RESOURCE_GROUP);
    return (await host.resources()).export({ ...usualGroup, resourceGroup });
  });

  app.get("/namespaces/:namespace/template", async (request) => {
    return (await host.resources()).export(usualGroup, [namespaceIn(request, host).description.name]);
  });
}

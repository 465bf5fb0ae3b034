/** Deployments as Resource Manager's API writes them. */

import type { Deployment } from "../../templates/deployment/deploy.ts";
import { groupId } from "../../templates/language/ids.ts";
import { DEPLOYMENT_TYPE } from "../../templates/language/instance.ts";
import type { DeploymentRecord } from "../../templates/management/deployment-record.ts";
import type { Parts } from "./call.ts";

const CUT_SHORT = {
  code: "DeploymentFailed",
  message: "The deployment was cut short, and may be partly done. Deploy it again to finish it.",
};

type Remarks = Pick<Deployment, "skipped" | "unenforced" | "warnings">;

export const deploymentPath = (name: string) => `/providers/${DEPLOYMENT_TYPE}/${name}`;

/** The history is one for all subscriptions, so an id is shown under the one that asks. */
const inSubscription = ({ subscriptionId }: Parts, id: string) =>
  id.replace(/^\/subscriptions\/[^/]+/i, () => `/subscriptions/${subscriptionId}`);

export function diagnosticsOf({ skipped, unenforced, warnings }: Remarks) {
  const diagnostic = (code: string, target: string, message: string) => ({
    level: "Warning",
    code,
    target,
    message,
  });
  return [
    ...skipped.map(({ type, name, reason }) => diagnostic("ResourceSkipped", `${type}/${name}`, reason)),
    ...unenforced.map(({ name, message }) => diagnostic("NotEnforced", name, message)),
    ...warnings.map(({ name, message }) => diagnostic("Warning", name, message)),
  ];
}

function envelope(parts: Parts, name: string, properties: object) {
  return {
    id: groupId(parts) + deploymentPath(name),
    name,
    type: DEPLOYMENT_TYPE,
    properties: { provisioningState: "Succeeded", mode: "Incremental", dependencies: [], ...properties },
  };
}

function resourcesOf(parts: Parts, changes: DeploymentRecord["changes"]) {
  return changes
    .filter(({ changeType }) => changeType !== "Delete")
    .map(({ resourceId }) => ({ id: inSubscription(parts, resourceId) }));
}

/** Terraform takes the API versions with which it deletes a deployment's resources from this list. */
function providersOf(changes: DeploymentRecord["changes"]) {
  const types = [...new Set(changes.map(({ type }) => type))].map((type) => type.split("/"));
  return [...new Set(types.map(([provider]) => provider))].map((namespace) => ({
    namespace,
    resourceTypes: types
      .filter(([provider]) => provider === namespace)
      .map((levels) => ({ resourceType: levels.slice(1).join("/") })),
  }));
}

function timesOf({ timeMs, durationMs }: DeploymentRecord) {
  return { timestamp: new Date(timeMs).toISOString(), duration: `PT${Math.round(durationMs) / 1000}S` };
}

export function viewDeployment(parts: Parts, record: DeploymentRecord) {
  const { name, tags, correlationId, parameters, outputs, changes } = record;
  const properties = {
    provisioningState: record.state,
    error: record.state === "Failed" ? CUT_SHORT : undefined,
    correlationId,
    ...timesOf(record),
    parameters,
    outputs,
    providers: providersOf(changes),
    outputResources: resourcesOf(parts, changes),
    diagnostics: diagnosticsOf(record),
  };
  return { ...envelope(parts, name, properties), tags };
}

export function viewValidation(parts: Parts, preview: Deployment) {
  const validatedResources = resourcesOf(parts, preview.changes);
  return envelope(parts, preview.name, { validatedResources, diagnostics: diagnosticsOf(preview) });
}

export function viewWhatIf(preview: Deployment, isIdOnly: boolean) {
  const changes = preview.changes.map(({ resourceId, changeType, before, after, delta }) =>
    isIdOnly ? { resourceId, changeType } : { resourceId, changeType, before, after, delta },
  );
  return { status: "Succeeded", properties: { changes, diagnostics: diagnosticsOf(preview) } };
}

/** One for each resource, in the order in which they were deployed. */
export function viewOperations(parts: Parts, record: DeploymentRecord) {
  return record.changes.map(({ resourceId, type, name, changeType }, index) => {
    const operationId = index.toString(16).toUpperCase().padStart(16, "0");
    return {
      id: `${groupId(parts)}${deploymentPath(record.name)}/operations/${operationId}`,
      operationId,
      properties: {
        provisioningOperation: changeType === "Delete" ? "Delete" : "Create",
        provisioningState: record.state,
        statusCode: record.state === "Failed" ? "InternalServerError" : "OK",
        ...timesOf(record),
        targetResource: { id: inSubscription(parts, resourceId), resourceType: type, resourceName: name },
      },
    };
  });
}

/** Deployments to a resource group. Each has ended by the time it is answered, so no client needs to poll. */

import { armErrors } from "../../errors/arm.ts";
import { BuswayError } from "../../errors/busway-error.ts";
import { resourceErrors } from "../../errors/resources.ts";
import { languageErrors } from "../../errors/template-language.ts";
import { readAt, readChoice } from "../../resources/fields.ts";
import { readTags } from "../../resources/tags.ts";
import type { Deployment, DeploymentRequest } from "../../templates/deployment/deploy.ts";
import { DEPLOYMENT_TYPE } from "../../templates/language/instance.ts";
import { member, sameText } from "../../templates/language/values.ts";
import type { DeploymentHeading } from "../../templates/management/deployment-history.ts";
import { type Answer, type Call, GROUP, type Parts, type Route } from "./call.ts";
import {
  deploymentPath,
  diagnosticsOf,
  viewDeployment,
  viewOperations,
  viewValidation,
  viewWhatIf,
} from "./deployment-view.ts";
import { matcherOf, readFilter } from "./filter.ts";
import { byId, byName, newestFirst, pageOf } from "./paging.ts";
import { detailsOf } from "./refusal.ts";

const DEPLOYMENTS = `${GROUP}/providers/${DEPLOYMENT_TYPE}`;
const DEPLOYMENT = `${DEPLOYMENTS}/:name`;

const operation = (verb: string) => (parts: Parts) => ({
  resourceType: DEPLOYMENT_TYPE,
  path: deploymentPath(parts.name),
  verb,
});

const recordOf = ({ management, resourceGroup, name }: Call) =>
  management.deployments.get(resourceGroup, name);

function readRequest({ subscriptionId, resourceGroup, name, body }: Call): DeploymentRequest {
  if (!/^[\w().-]{1,64}$/.test(name)) throw armErrors.badDeploymentName(name);
  const property = (key: string) => member(member(body, "properties"), key);
  return readAt(["properties"], () => {
    const mode = readChoice("mode", property("mode") ?? "Incremental", ["Incremental", "Complete"]);
    if (mode === "Complete") throw languageErrors.completeMode();
    if (property("templateLink")) throw languageErrors.linkedTemplate();
    if (property("parametersLink")) throw languageErrors.linkedParameters();
    if (!property("template")) throw resourceErrors.missingProperty("template", "a deployment");
    // A whole file's form, since a bare list could not have a parameter named `parameters`.
    const parameters = { parameters: property("parameters") ?? {} };
    return {
      template: { name: "template", content: property("template") },
      parameters: { name: "parameters", content: parameters },
      subscriptionId,
      resourceGroup,
      deploymentName: name,
    };
  });
}

async function run(call: Call, isWhatIf: boolean): Promise<Deployment> {
  const request = { ...readRequest(call), isWhatIf };
  const tags = readAt(["tags"], () => readTags(member(call.body, "tags") ?? {}));
  try {
    return await call.management.deploy(request, { correlationId: call.correlationId, tags });
  } catch (error) {
    throw error instanceof BuswayError && error.status === 400
      ? armErrors.invalidTemplate(error.message)
      : error;
  }
}

async function deploy(call: Call): Promise<Answer> {
  const earlier = await call.management.deployments.find(call.resourceGroup, call.name);
  const deployment = await run(call, false);
  const warnings = diagnosticsOf(deployment).map(({ target, message }) => `${target}: ${message}`);
  return { status: earlier ? 200 : 201, body: viewDeployment(call, await recordOf(call)), warnings };
}

async function whatIf(call: Call): Promise<Answer> {
  const format = member(member(member(call.body, "properties"), "whatIfSettings"), "resultFormat");
  try {
    return { body: viewWhatIf(await run(call, true), sameText(String(format), "ResourceIdOnly")) };
  } catch (error) {
    if (!(error instanceof BuswayError) || error.status >= 500) throw error;
    // As in Azure, a what-if that finds a fault has done its job. The Azure CLI crashes on any other status.
    return { body: { status: "Failed", error: detailsOf(error) } };
  }
}

async function list(call: Call): Promise<Answer> {
  const { deployments } = call.management;
  const isWanted = matcherOf(readFilter(call.query("$filter")), {
    "provisioningState eq": (heading: DeploymentHeading, state) => sameText(state, heading.state),
  });
  return pageOf(call, (await deployments.list(call.resourceGroup)).filter(isWanted), {
    keyOf: (heading) => newestFirst(heading.timeMs) + byName(heading),
    async view({ name }) {
      const record = await deployments.find(call.resourceGroup, name);
      return record && viewDeployment(call, record);
    },
  });
}

async function exportTemplate({ management, resourceGroup, name }: Call): Promise<Answer> {
  return { body: `{"template":${await management.deployments.template(resourceGroup, name)}}` };
}

async function forget({ management, resourceGroup, name }: Call): Promise<Answer> {
  await management.deployments.delete(resourceGroup, name);
  return { status: 204 };
}

export const DEPLOYMENT_ROUTES: readonly Route[] = [
  { method: "GET", pattern: DEPLOYMENTS, answer: list },
  { method: "PUT", pattern: DEPLOYMENT, operation: operation("write"), answer: deploy },
  {
    method: "GET",
    pattern: DEPLOYMENT,
    answer: async (call) => ({ body: viewDeployment(call, await recordOf(call)) }),
  },
  { method: "HEAD", pattern: DEPLOYMENT, answer: (call) => recordOf(call).then(() => ({ status: 204 })) },
  { method: "DELETE", pattern: DEPLOYMENT, operation: operation("delete"), answer: forget },
  {
    method: "POST",
    pattern: `${DEPLOYMENT}/validate`,
    answer: async (call) => ({ body: viewValidation(call, await run(call, true)) }),
  },
  { method: "POST", pattern: `${DEPLOYMENT}/whatIf`, answer: whatIf },
  { method: "POST", pattern: `${DEPLOYMENT}/exportTemplate`, answer: exportTemplate },
  {
    method: "POST",
    pattern: `${DEPLOYMENT}/cancel`,
    answer: async (call) => Promise.reject(armErrors.deploymentFinished((await recordOf(call)).name)),
  },
  // The SDKs leave the provider out of this path, and ids have it.
  ...[DEPLOYMENT, `${GROUP}/deployments/:name`].map(
    (pattern): Route => ({
      method: "GET",
      pattern: `${pattern}/operations`,
      answer: async (call) => pageOf(call, viewOperations(call, await recordOf(call)), { keyOf: byId }),
    }),
  ),
];

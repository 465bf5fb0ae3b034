/** The functions that read the template's own names, and where it is deployed. */

import { languageErrors } from "../../../errors/template-language.ts";
import { type Arguments, type Functions, takes } from "../arguments.ts";
import { groupId } from "../ids.ts";
import { keyIn, member, sameText } from "../values.ts";

const NO_ID = "00000000-0000-0000-0000-000000000000";

/** Azure's public cloud, so that names built from these come out as they do there. None is ever contacted. */
const ENVIRONMENT = {
  name: "AzureCloud",
  portal: "https://portal.azure.com",
  resourceManager: "https://management.azure.com/",
  authentication: {
    loginEndpoint: "https://login.microsoftonline.com/",
    audiences: ["https://management.core.windows.net/", "https://management.azure.com/"],
    tenant: "common",
    identityProvider: "AAD",
  },
  suffixes: {
    acrLoginServer: ".azurecr.io",
    keyvaultDns: ".vault.azure.net",
    sqlServerHostname: ".database.windows.net",
    storage: "core.windows.net",
  },
};

function parameter(args: Arguments): unknown {
  const { functionArguments, names } = args.frame;
  if (!functionArguments) return names.parameter(args.text(0));
  const key = keyIn(functionArguments, args.text(0));
  return key === undefined ? args.refuse(0, "a parameter of this function") : functionArguments[key];
}

function copyIndex(args: Arguments): number {
  const name = typeof args.peek(0) === "string" ? args.text(0) : undefined;
  const offsetAt = name === undefined ? 0 : 1;
  const loop = args.frame.loops.findLast((candidate) => {
    return name === undefined ? candidate.isDefault : sameText(candidate.name ?? "", name);
  });
  if (!loop) throw languageErrors.outsideLoop(name);
  return loop.index + (args.has(offsetAt) ? args.integer(offsetAt) : 0);
}

export const deploymentFunctions: Functions = {
  parameters: takes(1, 1, parameter),
  variables: takes(1, 1, (args) => args.frame.names.variable(args.text(0))),
  copyIndex: takes(0, 2, copyIndex),

  resourceGroup: takes(0, 0, ({ frame: { names } }) => ({
    id: groupId(names.target),
    name: names.target.resourceGroup,
    type: "Microsoft.Resources/resourceGroups",
    location: names.target.location,
    tags: {},
    properties: { provisioningState: "Succeeded" },
  })),
  subscription: takes(0, 0, ({ frame }) => {
    const { subscriptionId } = frame.names.target;
    return { id: `/subscriptions/${subscriptionId}`, subscriptionId, tenantId: NO_ID, displayName: "Busway" };
  }),
  tenant: takes(0, 0, () => ({ id: `/tenants/${NO_ID}`, tenantId: NO_ID, displayName: "Busway" })),
  deployer: takes(0, 0, () => ({ objectId: NO_ID, tenantId: NO_ID, userPrincipalName: "" })),
  environment: takes(0, 0, () => ENVIRONMENT),
  deployment: takes(0, 0, ({ frame }) => {
    const { target, template } = frame.names;
    const outline = {
      contentVersion: member(template, "contentVersion"),
      metadata: member(template, "metadata"),
    };
    return {
      name: target.deploymentName,
      location: target.location,
      properties: { template: outline, mode: "Incremental", provisioningState: "Accepted" },
    };
  }),
  managementGroup: takes(0, 0, () => {
    throw languageErrors.onlyInAzure("the management group");
  }),
  providers: takes(1, 2, (args) => {
    throw languageErrors.onlyInAzure(args.text(0));
  }),
  pickZones: takes(3, 5, () => []),
};

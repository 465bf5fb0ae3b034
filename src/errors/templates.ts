/** Refusals of Resource Manager's resources, and of the files and requests that deploy them. */

import { BuswayError } from "./busway-error.ts";
import { configFileErrors } from "./config-file.ts";
import { printable, ResourceError, shown } from "./resources.ts";

const notFound = (reason: string) => new ResourceError(reason, { kind: "notFound", prefix: "" });

export const templateErrors = {
  badId: (id: string) =>
    new ResourceError(
      `${shown(id)} is not the id of a resource. ` +
        "Write it as /subscriptions/ID/resourceGroups/GROUP/providers/Microsoft.ServiceBus/namespaces/NAME.",
    ),

  otherType: (type: string) => notFound(`Busway has no resources of the type ${shown(type)}.`),

  misspeltType: (type: string, closest: string) =>
    new ResourceError(`There is no resource type ${shown(type)}. Did you mean '${closest}'?`, {
      path: ["type"],
    }),

  notFound: (type: string, name: string, group: string) =>
    notFound(`The resource '${type}' ${shown(name)} was not found in the resource group ${shown(group)}.`),

  noParent: (what: string, name: string) =>
    notFound(`The ${what} ${shown(name)} does not exist. Declare it in the template, or create it first.`),

  inOtherGroup: (name: string, group: string) =>
    new ResourceError(
      `The namespace ${shown(name)} is in the resource group ${shown(group)}. Deploy to that group, or choose another name.`,
      { kind: "alreadyExists", prefix: "" },
    ),

  secondSetting: (namespaceName: string, settingName: string) =>
    new ResourceError(
      `The namespace ${shown(namespaceName)} already has the autoscale setting ${shown(settingName)}, ` +
        "and can have only one. Use that name, or delete that setting.",
      { kind: "alreadyExists", prefix: "", path: ["name"] },
    ),

  settingTaken: (settingName: string, namespaceName: string) =>
    new ResourceError(
      `The autoscale setting ${shown(settingName)} scales the namespace ${shown(namespaceName)}. Choose another name.`,
      { kind: "alreadyExists", prefix: "", path: ["name"] },
    ),

  noTarget: () =>
    new ResourceError("The setting's targetResourceUri must be the id of a Service Bus namespace.", {
      path: ["properties", "targetResourceUri"],
    }),

  ruleSetName: (name: string) =>
    new ResourceError(`A network rule set is named 'default', not ${shown(name)}.`, { path: ["name"] }),

  noFilter: (filterType: string, property: string) =>
    new ResourceError(
      `The filterType is '${filterType}', but the rule has no ${property}. Add one, or change the type.`,
    ),

  hasNoKeys: (type: string) =>
    new ResourceError(`Only an authorization rule has keys, and this is a '${type}'.`),

  /** For a refusal that is about no one place in the file. */
  inFile: (file: string, { kind, message }: BuswayError) =>
    new BuswayError(kind, printable(`${file}: ${message.replace(/^SubCode=\d+\. /, "")}`)),

  notTemplate: (file: string) =>
    configFileErrors.at(
      file,
      "This is not a Resource Manager template, as it has no 'resources'. A parameters file goes with --parameters, " +
        "and a Config.json with 'busway serve --config'.",
    ),

  notParameters: (file: string) =>
    configFileErrors.at(
      file,
      'This is not a parameters file. Lay it out as { "parameters": { "NAME": { "value": ... } } }.',
    ),

  parametersWithoutTemplate: () =>
    new BuswayError("setup", "Parameters are given, but no template takes them. Name one with --config."),

  unusedParameter: (name: string) =>
    new BuswayError("setup", `No template has the parameter ${shown(name)}. Correct the name, or remove it.`),

  noBicep: (file: string) =>
    configFileErrors.at(
      file,
      "The 'bicep' command is not on the PATH. Install it, or compile the file with 'az bicep build' and use the JSON.",
    ),

  bicepFailed: (file: string, diagnostics: string) =>
    new BuswayError("setup", printable(`Bicep cannot compile ${file}. ${diagnostics}`)),

  cannotWrite: (file: string, code: string) =>
    configFileErrors.at(file, `The file cannot be written (${code}). Check the path and its permissions.`),

  /** Azure's sentence, which tools look for. Like Azure's, it does not tell the rules. */
  addressRefused: (address: string) =>
    new BuswayError(
      "unauthorized",
      `Ip has been prevented to connect to the endpoint. The namespace's network rules do not admit ${address}.`,
    ),
};

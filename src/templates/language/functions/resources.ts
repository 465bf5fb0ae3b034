/** The functions that name resources and read their state. */

import { type Arguments, carries, type Functions, takes } from "../arguments.ts";
import { groupId, providerPath } from "../ids.ts";
import { type JsonObject, member, sameText } from "../values.ts";

/** The arguments before the type, and the `providers/...` path that the type and the names after it make. */
function readId(args: Arguments, leadingMax: number, first = 0): [string[], string] {
  const texts = args.texts(first);
  const typeAt = texts.findIndex((text) => text.includes("/"));
  const type = texts[typeAt];
  if (type === undefined || typeAt > leadingMax) {
    return args.refuse(first, "a type, such as 'Microsoft.ServiceBus/namespaces', or its resource group");
  }
  return [texts.slice(0, typeAt), providerPath(type, texts.slice(typeAt + 1).join("/"))];
}

function resourceId(args: Arguments): string {
  const { target } = args.frame.names;
  const [leading, path] = readId(args, 2);
  const subscriptionId = leading.at(-2) ?? target.subscriptionId;
  return groupId({ subscriptionId, resourceGroup: leading.at(-1) ?? target.resourceGroup }) + path;
}

/** The properties alone, unless the last argument asks for all. */
function view(resource: JsonObject, args: Arguments): unknown {
  const isFull = args.length > 1 && sameText(args.text(args.length - 1), "full");
  return isFull ? resource : member(resource, "properties");
}

export const resourceFunctions: Functions = {
  resourceId: carries(2, Infinity, resourceId),
  subscriptionResourceId: carries(2, Infinity, (args) => {
    const [[subscriptionId = args.frame.names.target.subscriptionId], path] = readId(args, 1);
    return `/subscriptions/${subscriptionId}${path}`;
  }),
  managementGroupResourceId: carries(2, Infinity, (args) => {
    const [[group = ""], path] = readId(args, 1);
    return `/providers/Microsoft.Management/managementGroups/${group}${path}`;
  }),
  tenantResourceId: carries(2, Infinity, (args) => readId(args, 0)[1]),
  extensionResourceId: carries(3, Infinity, (args) => args.text(0) + readId(args, 0, 1)[1]),

  reference: carries(1, 3, (args) => view(args.frame.names.references.get(args.text(0)), args)),
  references: takes(1, 2, (args) => {
    return args.frame.names.references.getAll(args.text(0)).map((resource) => view(resource, args));
  }),
  resourceInfo: takes(1, 1, (args) => args.frame.names.references.identify(args.text(0))),
  listKeys: carries(1, 3, (args) => {
    const { references, run } = args.frame.names;
    const keys = references.listKeys(args.text(0));
    run.noteSecret([keys.primaryKey, keys.secondaryKey]);
    return keys;
  }),
  listOutputsWithSecureValues: takes(1, 2, (args) => {
    const outputs = member(args.frame.names.references.get(args.text(0)).properties, "outputs") ?? {};
    return Object.fromEntries(Object.entries(outputs).map(([name, { value }]) => [name, value]));
  }),
};

/** Namespaces, entities, keys and autoscale settings, which all take the same five calls. */

import { SETTING_TYPE } from "../../autoscale/setting/setting.ts";
import { ArmError } from "../../errors/arm.ts";
import { ResourceError, resourceErrors } from "../../errors/resources.ts";
import { isObject, readChoice, withChanges } from "../../resources/fields.ts";
import { readNamespaceName } from "../../resources/names.ts";
import { NAMESPACE_TYPES } from "../../templates/arm/kinds/kind.ts";
import { findKind } from "../../templates/arm/kinds/table.ts";
import { parseResourceId } from "../../templates/arm/resource-id.ts";
import { groupId, segmentsOf } from "../../templates/language/ids.ts";
import { type JsonObject, member, sameText } from "../../templates/language/values.ts";
import { type Answer, type Call, GROUP, type Parts, type Route, SUBSCRIPTION } from "./call.ts";
import { byId, pageOf } from "./paging.ts";

const RESOURCE = `${GROUP}/providers/*`;
const KEY_RULE = `${RESOURCE}/authorizationRules/:name`;

/** Busway never has one of these, and tools list them before they change a namespace. */
const ALWAYS_EMPTY = [
  "disasterRecoveryConfigs",
  "migrationConfigurations",
  "privateEndpointConnections",
  "privateLinkResources",
  "wcfRelays",
];

const pathOf = ({ rest, name }: Parts) => `/providers/${rest}${name && `/authorizationRules/${name}`}`;
export const resourceIdOf = (parts: Parts) => groupId(parts) + pathOf(parts);

function typeOf(parts: Parts): string {
  const { type } = parseResourceId(resourceIdOf(parts));
  return findKind(type)?.type ?? type;
}

const operation = (verb: string) => (parts: Parts) => ({
  resourceType: typeOf(parts),
  path: pathOf(parts),
  verb,
});

function read(call: Call): Answer | Promise<Answer> {
  const { resources } = call.management;
  const id = resourceIdOf(call);
  const isCollection = segmentsOf(call.rest).length % 2 === 0;
  if (!isCollection) return { body: resources.get(id) };
  return pageOf(call, resources.names(id), {
    keyOf: (name) => name.toLowerCase(),
    view: (name) => resources.get(`${id}/${name}`),
  });
}

async function put(call: Call, body: JsonObject): Promise<Answer> {
  const isSetting = typeOf(call) === SETTING_TYPE;
  const versioned = withChanges(body, { apiVersion: call.query("api-version") });
  try {
    const { resource, isNew, warnings } = await call.management.resources.put(resourceIdOf(call), versioned);
    // Service Bus's SDKs take 201 for a failure.
    return { status: isNew && isSetting ? 201 : 200, body: resource, warnings };
  } catch (error) {
    if (!(error instanceof ResourceError)) throw error;
    if (isSetting && error.kind === "alreadyExists")
      throw new ArmError("SettingAlreadyExists", 409, error.reason);
    if (error.kind !== "notFound" || !findKind(typeOf(call))) throw error;
    throw new ArmError(isSetting ? "TargetResourceNotFound" : "ParentResourceNotFound", 404, error.reason);
  }
}

/** Each property that is given replaces its old value whole, and so do the tags. */
function patch(call: Call): Promise<Answer> {
  // Without a SKU the units stay, even if autoscale changes them meanwhile.
  const { sku: _, ...current } = call.management.resources.get(resourceIdOf(call));
  const changes = member(call.body, "properties") ?? {};
  if (!isObject(changes)) throw resourceErrors.notAnObject("properties", changes);
  const properties = withChanges(current.properties, changes);
  return put(call, withChanges(current, withChanges(call.body, { properties })));
}

async function regenerateKey(call: Call): Promise<Answer> {
  const type = readChoice("keyType", member(call.body, "keyType"), ["PrimaryKey", "SecondaryKey"]);
  const which = type === "PrimaryKey" ? "primaryKey" : "secondaryKey";
  const { resources } = call.management;
  return { body: await resources.regenerateKey(resourceIdOf(call), which, member(call.body, "key")) };
}

function checkName({ host, body }: Call) {
  try {
    const name = readNamespaceName(member(body, "name"));
    const isTaken = host.namespaces.list().some(({ description }) => sameText(description.name, name));
    if (!isTaken) return { nameAvailable: true, reason: "None" };
    return { nameAvailable: false, reason: "NameInUse", message: `The namespace '${name}' exists.` };
  } catch (error) {
    if (!(error instanceof ResourceError)) throw error;
    return { nameAvailable: false, reason: "InvalidName", message: error.reason };
  }
}

function listInSubscription(call: Call, type: string): Promise<Answer> {
  const { resources } = call.management;
  const all = resources
    .groupsInUse()
    .flatMap((resourceGroup) => resources.list(resourceIdOf({ ...call, resourceGroup, rest: type })));
  return pageOf(call, all, { keyOf: byId });
}

function listNothing(call: Call, namespaceType: string): Answer {
  call.management.resources.get(resourceIdOf({ ...call, rest: `${namespaceType}/${call.name}`, name: "" }));
  return { body: { value: [] } };
}

function providerRoutes(namespaceType: string): Route[] {
  const [provider] = namespaceType.split("/");
  return [
    ...ALWAYS_EMPTY.map(
      (type): Route => ({
        method: "GET",
        pattern: `${GROUP}/providers/${namespaceType}/:name/${type}`,
        answer: (call) => listNothing(call, namespaceType),
      }),
    ),
    {
      method: "POST",
      pattern: `${SUBSCRIPTION}/providers/${provider}/checkNameAvailability`,
      answer: (call) => ({ body: checkName(call) }),
    },
  ];
}

export const RESOURCE_ROUTES: readonly Route[] = [
  ...[...NAMESPACE_TYPES, SETTING_TYPE].map(
    (type): Route => ({
      method: "GET",
      pattern: `${SUBSCRIPTION}/providers/${type}`,
      answer: (call) => listInSubscription(call, type),
    }),
  ),
  ...NAMESPACE_TYPES.flatMap(providerRoutes),
  {
    method: "POST",
    pattern: `${KEY_RULE}/listKeys`,
    operation: operation("listKeys/action"),
    answer: (call) => ({ body: call.management.resources.listKeys(resourceIdOf(call)) }),
  },
  {
    method: "POST",
    pattern: `${KEY_RULE}/regenerateKeys`,
    operation: operation("regenerateKeys/action"),
    answer: regenerateKey,
  },
  { method: "GET", pattern: RESOURCE, answer: read },
  { method: "PUT", pattern: RESOURCE, operation: operation("write"), answer: (call) => put(call, call.body) },
  { method: "PATCH", pattern: RESOURCE, operation: operation("write"), answer: patch },
  {
    method: "DELETE",
    pattern: RESOURCE,
    operation: operation("delete"),
    answer: async (call) => ({
      status: (await call.management.resources.delete(resourceIdOf(call))) ? 200 : 204,
    }),
  },
];

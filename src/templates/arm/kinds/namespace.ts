import { oneOf, resourceErrors } from "../../../errors/resources.ts";
import type { NamespaceDescription, Tier } from "../../../resources/descriptions.ts";
import {
  type Fields,
  readAt,
  readBoolean,
  readChoice,
  readInteger,
  readText,
} from "../../../resources/fields.ts";
import { describeNamespace, MESSAGING_UNITS, TIERS } from "../../../resources/namespace.ts";
import { DEFAULT_SUBSCRIPTION_ID, groupOf, locationOf } from "../../../resources/placement.ts";
import { keepingOwnTags, readTags } from "../../../resources/tags.ts";
import { type JsonObject, member, sameText } from "../../language/values.ts";
import {
  Form,
  isoTime,
  isWithin,
  NAMESPACE_TYPE,
  type Notes,
  RELAY_TYPE,
  RESOURCE,
  type ResourceKind,
} from "./kind.ts";

const SKU = new Form("a SKU", ["name", "tier", "capacity"]);
const PROPERTIES = new Form(
  "a namespace",
  [
    "minimumTlsVersion",
    "publicNetworkAccess",
    "disableLocalAuth",
    "zoneRedundant",
    "premiumMessagingPartitions",
    "alternateName",
    "encryption",
    "privateEndpointConnections",
    "geoDataReplication",
  ],
  [
    ...["provisioningState", "status", "createdAt", "updatedAt", "serviceBusEndpoint", "metricId"],
    ...["platformCapabilities", "ipAddressType", "createACSNamespace", "enabled", "name"],
  ],
);

export const DEFAULT_NAMESPACE_PROPERTIES = {
  minimumTlsVersion: "1.2",
  publicNetworkAccess: "Enabled",
  disableLocalAuth: false,
  zoneRedundant: false,
};

export function readPublicAccess(value: unknown, notes: Notes) {
  const access = readChoice("publicNetworkAccess", value ?? "Enabled", [
    "Enabled",
    "Disabled",
    "SecuredByPerimeter",
  ]);
  if (access !== "Enabled") {
    notes.unenforced(
      `publicNetworkAccess is ${access}, but whoever reaches the port may connect. Use IP rules.`,
    );
  }
  return access;
}

function readProperties(input: unknown, notes: Notes): JsonObject {
  const fields = PROPERTIES.read(input, notes);
  const given = <Value>(key: keyof typeof fields, read: (key: string, value: unknown) => Value) =>
    fields[key] === undefined ? undefined : read(key, fields[key]);
  const kept = {
    minimumTlsVersion: given("minimumTlsVersion", (key, value) =>
      readChoice(key, value, ["1.0", "1.1", "1.2", "1.3"]),
    ),
    publicNetworkAccess: given("publicNetworkAccess", (_key, value) => readPublicAccess(value, notes)),
    disableLocalAuth: given("disableLocalAuth", readBoolean),
    zoneRedundant: given("zoneRedundant", readBoolean),
    premiumMessagingPartitions: given("premiumMessagingPartitions", readInteger),
    alternateName: given("alternateName", readText),
  };

  if (kept.disableLocalAuth) notes.unenforced("disableLocalAuth is true, but shared access keys still work.");
  if (kept.minimumTlsVersion === "1.3")
    notes.unenforced("minimumTlsVersion is 1.3, but TLS 1.2 is accepted too.");
  if (fields.encryption) notes.unenforced("encryption is set, but Busway does not encrypt what it stores.");
  if (Object.keys(fields.privateEndpointConnections ?? []).length > 0) {
    notes.unenforced("privateEndpointConnections are set, but Busway has no private endpoints.");
  }
  if ((kept.premiumMessagingPartitions ?? 0) > 1)
    notes.warn("The namespace has one partition, with all the units.");
  return kept;
}

/** Without a capacity a new namespace gets one unit, and one that has units keeps them. */
function readSku(
  input: unknown,
  tiers: readonly Tier[],
  current: NamespaceDescription | undefined,
  notes: Notes,
) {
  const fields: Fields = SKU.read(input, notes);
  const tier: Tier = readChoice("name", fields.name ?? fields.tier ?? current?.tier ?? "Standard", tiers);
  if (fields.tier !== undefined) readChoice("tier", fields.tier, [tier]);
  // Other tiers have no units, but tools send a capacity all the same.
  if (tier !== "Premium") return { tier, units: undefined };

  const units = readInteger("capacity", fields.capacity ?? current?.units ?? 1);
  if (MESSAGING_UNITS.includes(units)) return { tier, units };
  throw resourceErrors.invalidValue("capacity", units, oneOf(MESSAGING_UNITS));
}

function readAzureProperties(fields: Fields, notes: Notes): JsonObject | undefined {
  const properties = readAt(["properties"], () => readProperties(fields.properties ?? {}, notes));
  const identityType = readAt(["identity"], () =>
    readText("type", member(fields.identity, "type") ?? "None"),
  );
  const all = { ...properties, identityType: sameText(identityType, "None") ? undefined : identityType };
  const isChosen = ([key, value]: [string, unknown]) =>
    value !== undefined && value !== member(DEFAULT_NAMESPACE_PROPERTIES, key);
  const chosen = Object.entries(all).filter(isChosen);
  return chosen.length === 0 ? undefined : Object.fromEntries(chosen);
}

/** A template applies at every start, and must not undo a quota that an operator has raised meanwhile. */
function tagsOf(given: unknown, current: NamespaceDescription | undefined, isOfTemplate: boolean): unknown {
  if (given === undefined) return current?.tags;
  if (!isOfTemplate) return given;
  const tags = readAt(["tags"], () => readTags(given));
  return keepingOwnTags(current?.tags, tags);
}

export const namespaceKind: ResourceKind = {
  type: NAMESPACE_TYPE,

  get(draft, ref) {
    const namespace = draft.namespaceOf(ref);
    if (!namespace) return undefined;
    const { description, live } = namespace;
    const { name, tier, units, tags = {} } = description;
    const { identityType, ...properties } = description.azureProperties ?? {};
    const noId = DEFAULT_SUBSCRIPTION_ID;
    return {
      name,
      location: locationOf(description),
      tags,
      sku: { name: tier, tier, capacity: units },
      identity: identityType ? { type: identityType, principalId: noId, tenantId: noId } : undefined,
      properties: { ...DEFAULT_NAMESPACE_PROPERTIES, ...properties },
      status: {
        provisioningState: "Succeeded",
        status: "Active",
        createdAt: isoTime(live?.createdAtMs ?? draft.estate.now()),
        updatedAt: isoTime(live?.updatedAtMs ?? draft.estate.now()),
        serviceBusEndpoint: `${draft.estate.urlOf(name)}/`,
        metricId: `${ref.subscriptionId}:${name.toLowerCase()}`,
      },
    };
  },

  list(draft, { resourceGroup, type }) {
    const descriptions = draft.estate.list().map(({ description }) => description);
    return descriptions
      .filter((one) => isWithin(one, type) && sameText(groupOf(one), resourceGroup))
      .map(({ name }) => name);
  },

  put(draft, ref, body, notes) {
    const namespace = draft.claim(ref);
    const current = namespace?.description;
    const fields = RESOURCE.read(body, notes);
    const isRelay = ref.type === RELAY_TYPE;
    const input = {
      ...(current ?? {
        name: ref.names[0],
        kind: isRelay ? "Relay" : undefined,
        resourceGroup: ref.resourceGroup,
      }),
      ...readAt(["sku"], () => readSku(fields.sku ?? {}, isRelay ? ["Standard"] : TIERS, current, notes)),
      location: fields.location ?? current?.location,
      tags: tagsOf(fields.tags, current, draft.isOfTemplate),
      azureProperties: readAzureProperties(fields, notes),
    };
    const description = describeNamespace(input, draft.estate.newKey, current);
    if (namespace) namespace.revise(description);
    else draft.add(description);
  },

  delete: (draft, ref) => draft.estate.delete(draft.parentOf(ref).description.name),
};

/** The same but for its one tier, and for Service Bus's properties, which it does not show unless they were set. */
export const relayNamespaceKind: ResourceKind = {
  ...namespaceKind,
  type: RELAY_TYPE,

  get(draft, ref) {
    const body = namespaceKind.get(draft, ref);
    if (!body) return undefined;
    const isShown = ([key, value]: [string, unknown]) =>
      key === "publicNetworkAccess" || value !== member(DEFAULT_NAMESPACE_PROPERTIES, key);
    return { ...body, properties: Object.fromEntries(Object.entries(body.properties).filter(isShown)) };
  },
};

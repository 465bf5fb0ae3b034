/** Resource groups, and what they hold. */

import { armErrors } from "../../errors/arm.ts";
import { readAt, readList, readText } from "../../resources/fields.ts";
import { readTags, tagValue } from "../../resources/tags.ts";
import type { ArmResource } from "../../templates/arm/reading.ts";
import { parseResourceId } from "../../templates/arm/resource-id.ts";
import { groupId } from "../../templates/language/ids.ts";
import { GROUP_TYPE } from "../../templates/language/instance.ts";
import { type JsonObject, member, sameText } from "../../templates/language/values.ts";
import { plainLocation, type ResourceGroup } from "../../templates/management/groups.ts";
import { type Answer, type Call, GROUP, type Route, SUBSCRIPTION } from "./call.ts";
import { matcherOf, readFilter, type Tests } from "./filter.ts";
import { byId, byName, pageOf } from "./paging.ts";

const operation = (verb: string) => () => ({
  resourceType: "Microsoft.Resources/subscriptions/resourceGroups",
  path: "",
  verb,
});

function viewGroup({ subscriptionId }: Call, { name, location, tags = {}, managedBy }: ResourceGroup) {
  return {
    id: groupId({ subscriptionId, resourceGroup: name }),
    name,
    type: GROUP_TYPE,
    location: plainLocation(location),
    managedBy,
    tags,
    properties: { provisioningState: "Succeeded" },
  };
}

function readLabels(body: JsonObject): Omit<ResourceGroup, "name"> {
  const [location, tags, managedBy] = ["location", "tags", "managedBy"].map((key) => member(body, key));
  return {
    ...(location !== undefined && { location: readText("location", location) }),
    ...(tags !== undefined && { tags: readAt(["tags"], () => readTags(tags)) }),
    ...(managedBy !== undefined && { managedBy: readText("managedBy", managedBy) }),
  };
}

async function save(call: Call, base: ResourceGroup): Promise<Answer> {
  const { group, isNew } = await call.management.groups.put({ ...base, ...readLabels(call.body) });
  return { status: isNew ? 201 : 200, body: viewGroup(call, group) };
}

/** `tagValue` speaks of the tag that `tagName` names. */
function filtered<Item extends { tags?: JsonObject }>(call: Call, items: Item[], tests: Tests<Item> = {}) {
  const clauses = readFilter(call.query("$filter"));
  const names = clauses.find(({ name }) => sameText(name, "tagName"))?.values ?? [];
  const tagOf = (item: Item, name: string) => tagValue(readTags(item.tags ?? {}), name);
  const tagTests: Tests<Item> = {
    "tagName eq": (item, name) => tagOf(item, name) !== undefined,
    "tagValue eq": (item, value) => names.some((name) => tagOf(item, name) === value),
  };
  return items.filter(matcherOf(clauses, { ...tests, ...tagTests }));
}

function listContents(call: Call, groupNames: readonly string[]): Promise<Answer> {
  const { subscriptionId, management } = call;
  const all = groupNames.flatMap((resourceGroup) =>
    management.groups.contents({ subscriptionId, resourceGroup }),
  );
  const wanted = filtered<ArmResource>(call, all, {
    "resourceType eq": ({ type }, value) => sameText(type, value),
    "resourceGroup eq": ({ id }, value) => sameText(parseResourceId(id).resourceGroup, value),
    "name eq": ({ name }, value) => sameText(name, value),
    "location eq": ({ location }, value) => plainLocation(location) === plainLocation(value),
  });
  return pageOf<ArmResource>(call, wanted, { keyOf: byId, view: ({ properties: _, ...outline }) => outline });
}

async function exportGroup({
  subscriptionId,
  resourceGroup,
  body,
  management: { resources },
}: Call): Promise<Answer> {
  const ids = readList("resources", member(body, "resources") ?? ["*"], (id) => readText("resources", id));
  const names = ids.includes("*") ? undefined : ids.map((id) => resources.get(id).name);
  const { template, warnings } = await resources.export({ subscriptionId, resourceGroup }, names);
  const error = { code: "ExportTemplateCompletedWithErrors", message: warnings.join(" ") };
  return { body: { template, ...(warnings.length > 0 && { error }) } };
}

export const GROUP_ROUTES: readonly Route[] = [
  {
    method: "GET",
    pattern: `${SUBSCRIPTION}/resourceGroups`,
    async answer(call) {
      const groups = filtered(call, await call.management.groups.list());
      return pageOf(call, groups, { keyOf: byName, view: (group) => viewGroup(call, group) });
    },
  },
  {
    method: "GET",
    pattern: GROUP,
    answer: async (call) => ({ body: viewGroup(call, await call.management.groups.get(call.resourceGroup)) }),
  },
  { method: "HEAD", pattern: GROUP, answer: () => ({ status: 204 }) },
  {
    method: "PUT",
    pattern: GROUP,
    makesGroup: true,
    operation: operation("write"),
    answer(call) {
      if (!member(call.body, "location")) throw armErrors.noLocation();
      return save(call, { name: call.resourceGroup });
    },
  },
  {
    method: "PATCH",
    pattern: GROUP,
    operation: operation("write"),
    answer: async (call) => save(call, await call.management.groups.get(call.resourceGroup)),
  },
  {
    method: "DELETE",
    pattern: GROUP,
    operation: operation("delete"),
    answer: ({ management, resourceGroup }) => management.deleteGroup(resourceGroup).then(() => ({})),
  },
  {
    method: "GET",
    pattern: `${GROUP}/resources`,
    answer: (call) => listContents(call, [call.resourceGroup]),
  },
  {
    method: "GET",
    pattern: `${SUBSCRIPTION}/resources`,
    answer: (call) => listContents(call, call.management.resources.groupsInUse()),
  },
  { method: "POST", pattern: `${GROUP}/exportTemplate`, answer: exportGroup },
];

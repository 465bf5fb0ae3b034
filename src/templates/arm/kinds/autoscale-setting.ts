/** Autoscale settings. Each is a resource of its group, and is kept by the one namespace that it scales. */

import { checkFit } from "../../../autoscale/setting/fit.ts";
import { readSettingName, readSettingResource } from "../../../autoscale/setting/read-setting.ts";
import { targetNamespace } from "../../../autoscale/setting/resource-uri.ts";
import { SETTING_TYPE } from "../../../autoscale/setting/setting.ts";
import { writeSetting } from "../../../autoscale/setting/write-setting.ts";
import { templateErrors } from "../../../errors/templates.ts";
import { readAt } from "../../../resources/fields.ts";
import { locationOf } from "../../../resources/placement.ts";
import { sameText } from "../../language/values.ts";
import type { Draft } from "../draft.ts";
import type { NamespaceDraft } from "../namespace-draft.ts";
import type { ResourceRef } from "../resource-id.ts";
import { RESOURCE, type ResourceKind } from "./kind.ts";

function inGroup(draft: Draft, { resourceGroup }: ResourceRef): NamespaceDraft[] {
  return draft.all().filter(({ setting }) => setting && sameText(setting.resourceGroup, resourceGroup));
}

function holderOf(draft: Draft, ref: ResourceRef): NamespaceDraft | undefined {
  return inGroup(draft, ref).find(({ setting }) => sameText(setting?.name ?? "", ref.names[0] ?? ""));
}

export const autoscaleSettingKind: ResourceKind = {
  type: SETTING_TYPE,

  get(draft, ref) {
    const namespace = holderOf(draft, ref);
    if (!namespace?.setting) return undefined;
    const { name, location = locationOf(namespace.description), tags, setting } = namespace.setting;
    return { name, location, tags, properties: writeSetting(setting) };
  },

  list: (draft, collection) => inGroup(draft, collection).flatMap(({ setting }) => setting?.name ?? []),

  put(draft, ref, body, notes) {
    const { location, tags, properties = {} } = RESOURCE.read(body, notes);
    const resource = readSettingResource({ location, tags, properties });
    const targetName = targetNamespace(resource.setting);
    if (targetName === undefined) throw templateErrors.noTarget();
    const target = draft.find(targetName);
    if (!target)
      throw templateErrors.noParent("namespace", targetName).within(["properties", "targetResourceUri"]);

    const holder = holderOf(draft, ref);
    const name = holder?.setting?.name ?? readSettingName("name", ref.names[0]);
    if (holder && holder !== target) throw templateErrors.settingTaken(name, holder.description.name);
    if (!holder && target.setting) throw templateErrors.secondSetting(targetName, target.setting.name);
    for (const warning of readAt(["properties"], () => checkFit(resource.setting, target.description))) {
      notes.warn(warning);
    }
    target.setting = {
      ...resource,
      name,
      resourceGroup: holder?.setting?.resourceGroup ?? ref.resourceGroup,
    };
  },

  delete: async (draft, ref) => holderOf(draft, ref)?.live?.autoscale.delete(),
};

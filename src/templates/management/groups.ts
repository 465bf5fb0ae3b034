/** Resource groups. One exists if it has a record, holds something, or is the default. */

import { SETTING_TYPE } from "../../autoscale/setting/setting.ts";
import { armErrors } from "../../errors/arm.ts";
import type { Tags } from "../../resources/descriptions.ts";
import {
  DEFAULT_LOCATION,
  DEFAULT_RESOURCE_GROUP,
  DEFAULT_SUBSCRIPTION_ID,
  readGroupName,
} from "../../resources/placement.ts";
import type { JsonRecords } from "../../store/json-records.ts";
import { NAMESPACE_TYPES } from "../arm/kinds/kind.ts";
import type { ArmResource } from "../arm/reading.ts";
import type { ResourceManager } from "../arm/resource-manager.ts";
import { type Group, groupId } from "../language/ids.ts";
import { sameText } from "../language/values.ts";
import { GROUPS, groupKey } from "./keys.ts";

/** As in Azure. */
const GROUPS_MAX = 980;

/** Settings come first, so that none scales a namespace that is being deleted. */
const TOP_LEVEL_TYPES = [SETTING_TYPE, ...NAMESPACE_TYPES];

export interface ResourceGroup {
  readonly name: string;
  /** Undefined until a client gives one. */
  readonly location?: string;
  readonly tags?: Tags;
  readonly managedBy?: string;
}

/** `West Europe` and `westeurope` are one place. */
export const plainLocation = (location = DEFAULT_LOCATION) => location.replaceAll(" ", "").toLowerCase();

/** Changes must not overlap. */
export class Groups {
  readonly #records: JsonRecords;
  readonly #resources: ResourceManager;

  constructor(records: JsonRecords, resources: ResourceManager) {
    this.#records = records;
    this.#resources = resources;
  }

  async list(): Promise<ResourceGroup[]> {
    const groups = [...this.#implied(), ...(await this.#records.all<ResourceGroup>(GROUPS))];
    return [...new Map(groups.map((group) => [group.name.toLowerCase(), group])).values()];
  }

  async find(name: string): Promise<ResourceGroup | undefined> {
    const stored = await this.#records.get<ResourceGroup>(groupKey(name));
    return stored ?? this.#implied().find((group) => sameText(group.name, name));
  }

  async get(name: string): Promise<ResourceGroup> {
    const group = await this.find(name);
    if (!group) throw armErrors.groupNotFound(name);
    return group;
  }

  /** Creates the group, or replaces its labels. */
  async put(wanted: ResourceGroup): Promise<{ group: ResourceGroup; isNew: boolean }> {
    const current = await this.find(wanted.name);
    if (!current && (await this.list()).length >= GROUPS_MAX) throw armErrors.tooManyGroups(GROUPS_MAX);
    const name = current?.name ?? readGroupName(wanted.name);
    const location = wanted.location ? plainLocation(wanted.location) : current?.location;
    if (current?.location && current.location !== location)
      throw armErrors.groupMoved(name, current.location);
    const group = { ...wanted, name, location };
    await this.#records.commit([[groupKey(name), group]]);
    return { group, isNew: !current };
  }

  /** Gives a group that only holds something a record, so that it outlasts what it holds. */
  async keep(name: string): Promise<void> {
    if (await this.#records.get(groupKey(name))) return;
    await this.#records.commit([[groupKey(name), (await this.find(name)) ?? { name }]]);
  }

  /** Its namespaces and autoscale settings. */
  contents(group: Group): ArmResource[] {
    return TOP_LEVEL_TYPES.flatMap((type) => this.#resources.list(`${groupId(group)}/providers/${type}`));
  }

  /** With all that it holds. The record goes last, so a deletion that is cut short can be asked for again. */
  async delete(name: string): Promise<void> {
    for (const { id } of this.contents({ subscriptionId: DEFAULT_SUBSCRIPTION_ID, resourceGroup: name })) {
      await this.#resources.delete(id);
    }
    await this.#records.commit([[groupKey(name), undefined]]);
  }

  #implied(): ResourceGroup[] {
    return [DEFAULT_RESOURCE_GROUP, ...this.#resources.groupsInUse()].map((name) => ({ name }));
  }
}

/** The deployments that a group has had. A new one replaces an earlier one of its name. */

import { armErrors } from "../../errors/arm.ts";
import type { Change, JsonRecords } from "../../store/json-records.ts";
import type { ResourceManager } from "../arm/resource-manager.ts";
import { sameText } from "../language/values.ts";
import type { DeploymentRecord } from "./deployment-record.ts";
import { DEPLOYMENT_PARTS, deploymentKey, deploymentPrefix } from "./keys.ts";

/** For each group, as in Azure. */
const DEPLOYMENTS_MAX = 800;

export type DeploymentHeading = Pick<DeploymentRecord, "name" | "timeMs" | "state">;

function erasures(group: string, headings: readonly Pick<DeploymentHeading, "name">[]): Change[] {
  return headings.flatMap(({ name }) =>
    DEPLOYMENT_PARTS.map((part): Change => [deploymentKey(part, group, name), undefined]),
  );
}

/** Changes must not overlap. */
export class DeploymentHistory {
  readonly #records: JsonRecords;
  readonly #resources: ResourceManager;

  constructor(records: JsonRecords, resources: ResourceManager) {
    this.#resources = resources;
    this.#records = records;
  }

  /** Newest first. */
  async list(group: string): Promise<DeploymentHeading[]> {
    const headings = await this.#records.all<DeploymentHeading>(deploymentPrefix("heading", group));
    return headings.sort((one, other) => other.timeMs - one.timeMs);
  }

  /** One that is stored as failed may be under way, so it is read again once it cannot be. */
  async find(group: string, name: string): Promise<DeploymentRecord | undefined> {
    const read = () => this.#records.get<DeploymentRecord>(deploymentKey("record", group, name));
    const record = await read();
    return record?.state === "Failed" ? this.#resources.betweenChanges(read) : record;
  }

  async get(group: string, name: string): Promise<DeploymentRecord> {
    const record = await this.find(group, name);
    if (!record) throw armErrors.deploymentNotFound(name);
    return record;
  }

  /** As JSON text, which keeps integers of 64 bits whole. */
  async template(group: string, name: string): Promise<string> {
    const template = await this.#records.get<string>(deploymentKey("template", group, name));
    if (template === undefined) throw armErrors.deploymentNotFound(name);
    return template;
  }

  async add(group: string, record: DeploymentRecord, template: string): Promise<void> {
    const { name, timeMs, state } = record;
    const others = (await this.list(group)).filter((heading) => !sameText(heading.name, name));
    await this.#records.commit([
      ...erasures(group, others.slice(DEPLOYMENTS_MAX - 1)),
      [deploymentKey("heading", group, name), { name, timeMs, state }],
      [deploymentKey("record", group, name), record],
      [deploymentKey("template", group, name), template],
    ]);
  }

  /** What it deployed stays. */
  delete(group: string, name: string): Promise<void> {
    return this.#records.commit(erasures(group, [{ name }]));
  }

  async clear(group: string): Promise<void> {
    await this.#records.commit(erasures(group, await this.list(group)));
  }
}

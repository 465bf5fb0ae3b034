/** What Resource Manager keeps around the resources: their groups, past deployments and the activity log. */

import { randomUUID } from "node:crypto";
import { armErrors } from "../../errors/arm.ts";
import { DEFAULT_RESOURCE_GROUP } from "../../resources/placement.ts";
import type { JsonRecords } from "../../store/json-records.ts";
import type { Clock } from "../../time/clock.ts";
import { OneAtATime } from "../../time/one-at-a-time.ts";
import type { Estate } from "../arm/estate.ts";
import { ResourceManager } from "../arm/resource-manager.ts";
import type { Deployment, DeploymentRequest } from "../deployment/deploy.ts";
import { Source } from "../deployment/source.ts";
import { sameText, toJson } from "../language/values.ts";
import { ActivityLog } from "./activity-log.ts";
import { DeploymentHistory } from "./deployment-history.ts";
import { type DeploymentRecord, summarize } from "./deployment-record.ts";
import { Groups } from "./groups.ts";

export interface ManagementServices {
  readonly estate: Estate;
  readonly records: JsonRecords;
  /** Autoscale's, so that its events and ours fall into one order. */
  readonly clock: Clock;
  /** The group of the namespace that cannot be deleted. */
  defaultNamespaceGroup(): string;
}

type Labels = Partial<Pick<DeploymentRecord, "correlationId" | "tags">>;

/** Make every change within `inTurn`, so that what it has read still holds when it writes. */
export class Management {
  readonly resources: ResourceManager;
  readonly clock: Clock;
  readonly groups: Groups;
  readonly deployments: DeploymentHistory;
  readonly activity: ActivityLog;
  readonly #defaultNamespaceGroup: () => string;
  readonly #estate: Estate;
  readonly #turns = new OneAtATime();

  constructor({ estate, records, clock, defaultNamespaceGroup }: ManagementServices) {
    this.#estate = estate;
    this.resources = new ResourceManager(estate);
    this.clock = clock;
    this.groups = new Groups(records, this.resources);
    this.deployments = new DeploymentHistory(records, this.resources);
    this.activity = new ActivityLog(records);
    this.#defaultNamespaceGroup = defaultNamespaceGroup;
  }

  inTurn<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.#turns.run(() => this.#estate.exclusively(task));
  }

  /** Call it before a request is answered. */
  refresh(): Promise<void> {
    return this.#estate.refresh();
  }

  /** Deploys at the group's location unless another is given, and adds the deployment to the group's history. */
  async deploy(request: DeploymentRequest, labels: Labels = {}): Promise<Deployment> {
    const startMs = this.clock.now();
    const group = await this.groups.find(request.resourceGroup ?? DEFAULT_RESOURCE_GROUP);
    const { correlationId = randomUUID(), tags } = labels;
    const located = { ...request, location: request.location ?? group?.location };
    return this.resources.deploy(located, async (deployment, state) => {
      const source = new Source(request);
      const timeMs = this.clock.now();
      const times = { timeMs, durationMs: timeMs - startMs };
      const record = { correlationId, tags, state, ...times, ...summarize(source, deployment) };
      await this.groups.keep(deployment.resourceGroup);
      await this.deployments.add(deployment.resourceGroup, record, toJson(source.template));
    });
  }

  /** With its namespaces, their messages, its settings and its history. */
  async deleteGroup(name: string): Promise<void> {
    const lasting = [DEFAULT_RESOURCE_GROUP, this.#defaultNamespaceGroup()];
    if (lasting.some((group) => sameText(group, name))) throw armErrors.groupStays(name);
    await this.deployments.clear(name);
    await this.groups.delete(name);
  }
}

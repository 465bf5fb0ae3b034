/** Busway's resources by their Resource Manager ids. Refusals are `BuswayError`s. */

import { resourceErrors } from "../../errors/resources.ts";
import { isObject } from "../../resources/fields.ts";
import { groupOf } from "../../resources/placement.ts";
import { type Deployment, type DeploymentRequest, deploy, type Witness } from "../deployment/deploy.ts";
import { type ExportedTemplate, exportTemplate } from "../export/export.ts";
import type { Group } from "../language/ids.ts";
import { checkResource, checkRoom, commitDraft } from "./commit.ts";
import { Draft } from "./draft.ts";
import type { Estate } from "./estate.ts";
import type { Notes } from "./kinds/kind.ts";
import {
  type AccessKeys,
  type ArmResource,
  keyKindOf,
  type Located,
  locate,
  notFound,
  readKeys,
  readResource,
} from "./reading.ts";

export interface PutResult {
  readonly resource: ArmResource;
  readonly isNew: boolean;
  /** With the restrictions that are not enforced. */
  readonly warnings: readonly string[];
}

export class ResourceManager {
  readonly #estate: Estate;

  constructor(estate: Estate) {
    this.#estate = estate;
  }

  find(id: string): ArmResource | undefined {
    return readResource(new Draft(this.#estate), locate(id));
  }

  get(id: string): ArmResource {
    return this.#get(new Draft(this.#estate), locate(id));
  }

  /** The id ends with the type, as in `.../namespaces/orders/queues`. */
  names(collectionId: string): string[] {
    const { kind, ref } = locate(collectionId, 1);
    const names = kind.list(new Draft(this.#estate), ref);
    if (!names) throw notFound({ ...ref, type: kind.type.replace(/\/[^/]+$/, "") });
    return names;
  }

  list(collectionId: string): ArmResource[] {
    const draft = new Draft(this.#estate);
    return this.names(collectionId).map((name) => this.#get(draft, locate(`${collectionId}/${name}`)));
  }

  /** The resource groups that hold a namespace or a setting. */
  groupsInUse(): string[] {
    const names = this.#estate.list().flatMap(({ description, autoscale }) => {
      return [groupOf(description), autoscale.saved?.resourceGroup ?? groupOf(description)];
    });
    return [...new Map(names.map((name) => [name.toLowerCase(), name])).values()];
  }

  /** Creates the resource, or replaces it. */
  put(id: string, body: unknown): Promise<PutResult> {
    return this.#change(id, async (draft, located) => {
      if (!isObject(body)) throw resourceErrors.notAnObject("a resource", body);
      const isNew = !located.kind.get(draft, located.ref);
      const warnings: string[] = [];
      const note = (text: string) => void warnings.push(text);
      const notes: Notes = { warn: note, unenforced: note, alsoChanges() {} };
      located.kind.put(draft, located.ref, body, notes);
      checkResource(draft, located);
      checkRoom(draft);
      await commitDraft(draft);
      return { resource: this.get(id), isNew, warnings };
    });
  }

  /** False if there was no such resource. */
  delete(id: string): Promise<boolean> {
    return this.#change(id, async (draft, { kind, ref }) => {
      if (!kind.get(draft, ref)) return false;
      await kind.delete(draft, ref);
      return true;
    });
  }

  /** Of an authorization rule. */
  listKeys(id: string): AccessKeys {
    return readKeys(new Draft(this.#estate), locate(id));
  }

  /** Replaces one key of an authorization rule, with a random one unless `key` is given. */
  regenerateKey(id: string, which: "primaryKey" | "secondaryKey", key: unknown = ""): Promise<AccessKeys> {
    return this.#change(id, async (draft, located) => {
      this.#get(draft, located);
      keyKindOf(located).change(draft, located.ref, { [which]: key });
      await commitDraft(draft);
      return this.listKeys(id);
    });
  }

  /** Nothing changes unless the whole template is sound. */
  deploy(request: DeploymentRequest, witness?: Witness): Promise<Deployment> {
    return this.#estate.inTurn(() => deploy(this.#estate, request, witness));
  }

  /** Runs once no deployment is under way. */
  betweenChanges<Result>(task: () => Promise<Result>): Promise<Result> {
    return this.#estate.inTurn(task);
  }

  /** The named namespaces, or else all of the group's, as a template. */
  export(group: Group, namespaceNames?: readonly string[]): Promise<ExportedTemplate> {
    return this.#estate.consult((estate) => exportTemplate(new Draft(estate), group, namespaceNames));
  }

  #get(draft: Draft, located: Located): ArmResource {
    const resource = readResource(draft, located);
    if (!resource) throw notFound(located.ref);
    return resource;
  }

  #change<Result>(id: string, task: (draft: Draft, located: Located) => Promise<Result>): Promise<Result> {
    return this.#estate.inTurn(() => task(new Draft(this.#estate), locate(id)));
  }
}

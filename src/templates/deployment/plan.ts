/** Puts a template's resources into a draft, as the evaluation hands them over. */

import { lacksOf } from "../../autoscale/setting/lacks.ts";
import { ResourceError, shown } from "../../errors/resources.ts";
import { isUnplaced, languageErrors, placed } from "../../errors/template-language.ts";
import { checkResource } from "../arm/commit.ts";
import type { Draft } from "../arm/draft.ts";
import { findKind } from "../arm/kinds/table.ts";
import type { NamespaceDraft } from "../arm/namespace-draft.ts";
import { type Located, locate, notFound, readKeys, readResource } from "../arm/reading.ts";
import { idOf, parseResourceId } from "../arm/resource-id.ts";
import { DEPLOYMENT_TYPE, type Instance } from "../language/instance.ts";
import type { DeployedState } from "../language/run.ts";
import { type JsonObject, member, sameText } from "../language/values.ts";
import { restrictionOf, type Skipped, skippedAs } from "./skipped.ts";

export interface Note {
  /** The resource that it is about. */
  readonly name: string;
  readonly message: string;
}

/** Answers `reference()` and `listKeys()` from a draft, and changes nothing. */
export class DraftState implements DeployedState {
  readonly draft: Draft;

  constructor(draft: Draft) {
    this.draft = draft;
  }

  needs(type: string): boolean {
    return findKind(type) !== undefined || sameText(type, DEPLOYMENT_TYPE);
  }

  deploy(_resource: Instance): void {}

  get(id: string): JsonObject {
    const located = this.#locate(id);
    const resource = readResource(this.draft, located);
    if (!resource) throw notFound(located.ref);
    return resource;
  }

  listKeys(id: string): JsonObject {
    return readKeys(this.draft, this.#locate(id));
  }

  #locate(id: string): Located {
    const isOurs = /\/resourceGroups\/.*\/providers\//i.test(id) && findKind(parseResourceId(id).type);
    if (!isOurs) throw languageErrors.onlyInAzure(id.replace(/^.*\/providers\//i, ""));
    return locate(id);
  }
}

export class Plan extends DraftState {
  readonly skipped: Skipped[] = [];
  readonly warnings: Note[] = [];
  readonly unenforced: Note[] = [];
  readonly #touched = new Map<string, Located>();
  readonly #declared: [Instance, Located][] = [];

  /** Every resource that was put, or changed with another, in order. */
  get touched(): Iterable<Located> {
    return this.#touched.values();
  }

  override deploy(resource: Instance): void {
    const skipped = skippedAs(resource);
    if (skipped) {
      const message = restrictionOf(skipped.type);
      if (message) this.unenforced.push({ name: skipped.name, message });
      this.skipped.push(skipped);
      return;
    }

    const located = locate(resource.id);
    const { kind, ref } = located;
    if (resource.isOnlyCreated && kind.get(this.draft, ref)) {
      this.#touch(located);
      return;
    }

    const { name } = resource;
    // Its key is named by a vault that only Azure has, and it has no effect here anyway.
    const body = resource.bodySparing("encryption");
    const target = member(member(body, "properties"), "targetResourceUri");
    if (typeof target === "string") resource.frame.names.references.deployFirst(target);
    this.#about(resource, () =>
      kind.put(this.draft, ref, body, {
        warn: (message) => this.warnings.push({ name, message }),
        unenforced: (message) => this.unenforced.push({ name, message }),
        alsoChanges: (other) => this.#touch(locate(idOf(other))),
      }),
    );
    this.#touch(located);
    this.#declared.push([resource, located]);
  }

  /** Once every resource is in. */
  finish(): void {
    for (const [resource, located] of this.#declared)
      this.#about(resource, () => checkResource(this.draft, located));
    for (const namespace of this.draft.opened) {
      const { description, original, setting, originalSetting } = namespace;
      const isAutoscaled = setting?.setting.enabled && originalSetting?.setting.enabled;
      if (isAutoscaled && description.units && original?.units)
        namespace.revise({ ...description, units: original.units });
      this.#warnOfSetting(namespace);
    }
  }

  /** A setting that will not do what it says, whether the template declares it or changes its namespace's tier. */
  #warnOfSetting({ description, original, setting, originalSetting }: NamespaceDraft): void {
    if (!setting) return;
    const { draft } = this;
    const warn = (message: string) => this.warnings.push({ name: setting.name, message });
    if (setting.setting.enabled && description.tier !== "Premium" && original?.tier === "Premium")
      warn(`It stops scaling ${shown(description.name)}, as only Premium has units.`);
    if (setting === originalSetting) return;
    const hasNamespace = (name: string) => draft.find(name) !== undefined;
    for (const lack of lacksOf(setting.setting, { hasNamespace, mail: draft.estate.mail })) warn(lack);
  }

  #touch(located: Located): void {
    this.#touched.set(idOf(located.ref).toLowerCase(), located);
  }

  /** One declaration can stand for many resources, so a refusal names the one. */
  #about(resource: Instance, work: () => void): void {
    placed(resource.path, () => {
      try {
        work();
      } catch (error) {
        if (!isUnplaced(error)) throw error;
        const { reason, kind, path } = error;
        throw new ResourceError(`In ${shown(resource.name)}: ${reason}`, { kind, path });
      }
    });
  }
}

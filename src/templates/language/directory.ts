/** Finds a template's resources by any of the names that `dependsOn` and `reference()` use. */

import { ResourceError } from "../../errors/resources.ts";
import { languageErrors, UnknownValue } from "../../errors/template-language.ts";
import { ifKnown } from "./evaluate.ts";
import { providerPath, segmentsOf } from "./ids.ts";
import type { Expansion, Instance } from "./instance.ts";
import { member } from "./values.ts";

const keyOf = (name: string) => name.replace(/^\/+|\/(?=\/|$)/g, "").toLowerCase();

/** A template for a whole subscription names its groups and its modules by ids that lie in no group. */
function otherIds({ type, name, group, declaration }: Instance): string[] {
  if (!/^Microsoft\.Resources\//i.test(type) || member(declaration, "resourceGroup")) return [];
  return [`/subscriptions/${group.subscriptionId}${providerPath(type, name)}`];
}

class Index {
  readonly #byKey = new Map<string, Instance[]>();

  add(name: string, instance?: Instance): void {
    const key = keyOf(name);
    const found = this.#byKey.get(key) ?? [];
    if (instance && found.at(-1) !== instance) found.push(instance);
    this.#byKey.set(key, found);
  }

  find(name: string): readonly Instance[] | undefined {
    return this.#byKey.get(keyOf(name));
  }
}

export class Directory {
  readonly instances: readonly Instance[];
  /** Some resource's name cannot be worked out, so a name that matches nothing may be its own. */
  hasUnnamed = false;
  readonly #byLabel = new Index();
  readonly #types: ReadonlySet<string>;
  #byName: Index | undefined;

  constructor({ instances, labels }: Expansion) {
    this.instances = instances;
    this.#types = new Set(instances.filter(({ isExisting }) => !isExisting).map(({ type }) => keyOf(type)));
    for (const label of labels) this.#byLabel.add(label);
    for (const instance of instances) {
      for (const label of instance.labels) this.#byLabel.add(label, instance);
    }
  }

  /** Labels come first, as they need no name to be evaluated. */
  find(name: string): readonly Instance[] | undefined {
    const labelled = this.#byLabel.find(name);
    if (labelled) return labelled;
    this.#byName ??= this.#indexNames();
    return this.#byName.find(name);
  }

  /** Compares types first, since most templates of modules have no parent, and then no name need be evaluated. */
  parentsOf(child: Instance): readonly Instance[] {
    if (child.isExisting || !this.#types.has(keyOf(child.type.replace(/\/[^/]+$/, "")))) return [];
    const parentId = ifKnown(() => child.id.replace(/\/[^/]+\/[^/]+$/, ""));
    return (parentId !== undefined && this.find(parentId)) || [];
  }

  /** What an entry of `dependsOn` means. A bare name that several levels share means the outermost. */
  dependedOnAs(name: string): readonly Instance[] {
    const found = this.find(name);
    if (!found && !this.hasUnnamed) throw languageErrors.unknownDependency(name);
    const level = Math.min(...new Set(found?.map((instance) => instance.level)));
    return found?.filter((instance) => instance.level === level) ?? [];
  }

  #indexNames(): Index {
    const index = new Index();
    for (const instance of this.instances.filter(({ isExisting }) => !isExisting)) {
      for (const name of this.#namesOf(instance)) index.add(name, instance);
    }
    return index;
  }

  #namesOf(instance: Instance): string[] {
    try {
      const { id, type, name } = instance;
      const [, belowGroup = id] = /\/providers\/(.*)$/.exec(id) ?? [];
      return [
        id,
        belowGroup,
        `${type}/${name}`,
        name,
        segmentsOf(name).at(-1) ?? name,
        ...otherIds(instance),
      ];
    } catch (error) {
      // The name of a resource that is left out is often built from a parameter that is empty.
      const isExcused =
        error instanceof UnknownValue || (error instanceof ResourceError && !instance.isWanted);
      if (!isExcused) throw error;
      this.hasUnnamed = true;
      return [];
    }
  }
}

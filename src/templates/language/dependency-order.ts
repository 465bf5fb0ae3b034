/** Deploys each resource once, after those that it depends on. */

import { languageErrors, placed } from "../../errors/template-language.ts";
import type { Instance } from "./instance.ts";

export interface Steps {
  /** Undefined for a resource that is left out. */
  dependenciesOf(instance: Instance): readonly Instance[] | undefined;
  deploy(instance: Instance): void;
}

interface Pending {
  readonly instance: Instance;
  readonly dependencies: Iterator<Instance, undefined>;
}

export class DependencyOrder {
  readonly #steps: Steps;
  readonly #progress = new Map<Instance, "begun" | "done">();

  constructor(steps: Steps) {
    this.#steps = steps;
  }

  /** It keeps its own stack, as a chain of dependencies may be thousands long. A step may call it again. */
  visit(first: Instance): void {
    const stack: Pending[] = [];
    try {
      this.#begin(first, stack);
      for (let top = stack.at(-1); top; top = stack.at(-1)) {
        const { instance, dependencies } = top;
        const next = dependencies.next().value;
        if (next) {
          this.#begin(next, stack);
          continue;
        }
        placed(instance.path, () => this.#steps.deploy(instance));
        this.#progress.set(instance, "done");
        stack.pop();
      }
    } finally {
      // Whoever asked may do without these, but their own turn must still refuse them.
      for (const { instance } of stack) this.#progress.delete(instance);
    }
  }

  #begin(instance: Instance, stack: Pending[]): void {
    const progress = this.#progress.get(instance);
    if (progress === "done") return;
    placed(instance.path, () => {
      if (progress === "begun") throw languageErrors.circular(`The resource '${instance.name}'`);
      const dependencies = this.#steps.dependenciesOf(instance);
      this.#progress.set(instance, dependencies ? "begun" : "done");
      if (dependencies) stack.push({ instance, dependencies: dependencies.values() });
    });
  }
}

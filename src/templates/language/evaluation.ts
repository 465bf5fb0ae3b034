/** Goes through one template's resources, each after those that it needs, and into its inner deployments. */

import type { InputPath } from "../../errors/resources.ts";
import { languageErrors, placed } from "../../errors/template-language.ts";
import { DependencyOrder } from "./dependency-order.ts";
import { Directory } from "./directory.ts";
import { ifKnown } from "./evaluate.ts";
import type { Frame, References, Target } from "./frame.ts";
import { readInnerTemplate } from "./inner-template.ts";
import { DEPLOYMENT_TYPE, expandResources, GROUP_TYPE, type Instance } from "./instance.ts";
import { AZURE_RESOURCES_MAX, checkName, DEPLOYMENT_DEPTH_MAX } from "./limits.ts";
import { evaluateOutputs, type Output } from "./outputs.ts";
import type { ParameterSource } from "./parameters.ts";
import type { Run } from "./run.ts";
import { openScope, type Scope } from "./scope.ts";
import { type JsonObject, sameText, toText } from "./values.ts";

const STEPS_PER_DEPLOYMENT = 50;

export interface EvaluationOptions {
  readonly run: Run;
  readonly template: JsonObject;
  readonly path: InputPath;
  readonly target: Target;
  readonly depth: number;
  /** Its own parameters, or the place in the outer template whose names it uses. */
  readonly names: ParameterSource | Frame;
}

export class Evaluation implements References {
  readonly outputs: () => Record<string, Output>;
  readonly #options: EvaluationOptions;
  readonly #scope: Scope | undefined;
  readonly #outer: References | undefined;
  readonly #directory: () => Directory;
  readonly #order = new DependencyOrder({
    dependenciesOf: (instance) => (this.#isWanted(instance) ? this.#dependenciesOf(instance) : undefined),
    deploy: (instance) => this.#deploy(instance),
  });
  readonly #inner = new Map<Instance, Evaluation>();
  readonly #byId = new Map<string, Instance>();

  constructor(options: EvaluationOptions) {
    const { run, template, path, target, names } = options;
    this.#options = options;
    let frame: Frame;
    if ("given" in names) {
      this.#scope = openScope({ run, template, path, target, references: this }, names);
      frame = { names: this.#scope.names, loops: [] };
    } else {
      this.#outer = names.names.references;
      frame = { ...names, names: { ...names.names, references: this } };
    }
    const expand = () => expandResources(template, path, { frame, group: target, parent: undefined });
    this.#directory = run.lazy("A loop's count", () => new Directory(expand()));
    this.outputs = run.lazy("An output", () => evaluateOutputs(template, path, frame));
  }

  /** Hands every resource whose condition holds to the run's state. */
  visitAll(): void {
    const { run } = this.#options;
    if (!run.options.allowsMissingParameters) this.#scope?.checkAll();
    const { instances } = this.#directory();
    if (instances.length > AZURE_RESOURCES_MAX) {
      run.warnings.add(languageErrors.tooManyForAzure(AZURE_RESOURCES_MAX));
    }
    for (const instance of instances) this.#order.visit(instance);
    if (!run.options.allowsMissingParameters) this.outputs();
  }

  get(name: string): JsonObject {
    const instance = this.#deployed(name);
    if (instance) return this.#stateOf(instance);
    return this.#outer?.get(name) ?? this.#options.run.options.state.get(this.#idOf(name));
  }

  getAll(name: string): JsonObject[] {
    const instances = this.#directory().find(name);
    if (!instances) throw languageErrors.unknownDependency(name);
    return instances.filter(({ isWanted }) => isWanted).map((instance) => this.#stateOf(instance));
  }

  listKeys(name: string): JsonObject {
    const id = this.#deployed(name)?.id;
    if (id === undefined && this.#outer) return this.#outer.listKeys(name);
    // The root key comes with its namespace, and is seldom declared.
    this.deployFirst((id ?? name).replace(/\/authorizationRules\/[^/]+$/i, ""));
    return this.#options.run.options.state.listKeys(id ?? this.#idOf(name));
  }

  deployFirst(name: string): void {
    for (const instance of this.#directory().find(name) ?? []) this.#order.visit(instance);
  }

  identify(name: string): JsonObject {
    const [instance] = this.#directory().find(name) ?? [];
    if (!instance) throw languageErrors.unknownDependency(name);
    const { id, type } = instance;
    return { id, name: instance.name, type, apiVersion: instance.evaluated("apiVersion") };
  }

  /** The name is not of this template's resources, so it must be an id. */
  #idOf(name: string): string {
    checkName(name);
    if (/^\/?subscriptions\//i.test(name)) return name;
    throw this.#directory().hasUnnamed
      ? languageErrors.onlyInAzure(name)
      : languageErrors.unknownDependency(name);
  }

  #deployed(name: string): Instance | undefined {
    const found = this.#directory().find(name) ?? [];
    const instance = found.find(({ isWanted }) => isWanted);
    if (!instance && found.length > 0 && !name.startsWith("/")) throw languageErrors.notDeployed(name);
    if (instance) this.#order.visit(instance);
    return instance;
  }

  #stateOf(instance: Instance): JsonObject {
    this.#order.visit(instance);
    const outputs = this.#inner.get(instance)?.outputs();
    if (!outputs) return this.#options.run.options.state.get(instance.id);
    const entries = Object.entries(outputs).map(([name, { type, value }]) => [name, { type, value }]);
    const properties = { provisioningState: "Succeeded", outputs: Object.fromEntries(entries) };
    return { id: instance.id, name: instance.name, type: instance.type, properties };
  }

  #isWanted(instance: Instance): boolean {
    if (this.#options.run.options.state.needs(instance.type)) return instance.isWanted;
    return ifKnown(() => instance.isWanted) ?? true;
  }

  #deploy(instance: Instance): void {
    const { state } = this.#options.run.options;
    if (instance.isExisting) return;
    if (state.needs(instance.type)) {
      const id = instance.id.toLowerCase();
      if ((this.#byId.get(id) ?? instance) !== instance) throw languageErrors.declaredTwice(instance.name);
      this.#byId.set(id, instance);
    }
    if (instance.is(DEPLOYMENT_TYPE)) this.#enter(instance);
    else state.deploy(instance);
  }

  #dependenciesOf(instance: Instance): Instance[] {
    const directory = this.#directory();
    const named = (ifKnown(() => instance.dependencies) ?? []).flatMap((name, index) => {
      const found = placed([...instance.path, "dependsOn", index], () => directory.dependedOnAs(name));
      this.#options.run.budget.spend(found.length / 8 + name.length / 16);
      return found.filter((other) => other !== instance);
    });
    return [...directory.parentsOf(instance), ...named];
  }

  #enter(deployment: Instance): void {
    const { run, depth } = this.#options;
    if (depth === DEPLOYMENT_DEPTH_MAX) {
      throw languageErrors.overLimit("levels of inner deployments", DEPLOYMENT_DEPTH_MAX, "Flatten them.");
    }
    const { template, path, parameters } = readInnerTemplate(deployment);
    run.budget.spend(STEPS_PER_DEPLOYMENT + (parameters?.given.length ?? 0));
    const { group, name } = deployment;
    const target = { ...group, location: this.#locationOf(group.resourceGroup), deploymentName: name };
    const names = parameters ?? deployment.frame;
    const inner = new Evaluation({ run, template, path, target, names, depth: depth + 1 });
    this.#inner.set(deployment, inner);
    inner.visitAll();
  }

  /** A template for a whole subscription declares the groups that its modules go into. */
  #locationOf(resourceGroup: string): string {
    const { target } = this.#options;
    if (sameText(resourceGroup, target.resourceGroup)) return target.location;
    const named = this.#directory().find(`${GROUP_TYPE}/${resourceGroup}`);
    return toText(named?.[0]?.evaluated("location") ?? target.location);
  }
}

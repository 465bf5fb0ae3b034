/** One resource of a template: a declaration, or one turn of its loop. Nothing is evaluated until it is needed. */

import { type InputPath, resourceErrors } from "../../errors/resources.ts";
import { languageErrors, placed } from "../../errors/template-language.ts";
import { isObject, readBoolean, readList, readText } from "../../resources/fields.ts";
import { evaluate, evaluateMember, ifKnown, loopFrames, loopName } from "./evaluate.ts";
import type { Frame } from "./frame.ts";
import { type Group, groupId, providerPath, segmentsOf } from "./ids.ts";
import { checkName, LIMITS } from "./limits.ts";
import { type JsonObject, member, objectOf, sameText, toText } from "./values.ts";

export const DEPLOYMENT_TYPE = "Microsoft.Resources/deployments";
export const GROUP_TYPE = "Microsoft.Resources/resourceGroups";

/** These tell the deployment what to do, and are no part of the resource. */
const DIRECTIONS =
  /^(condition|copy|dependsOn|resources|comments|metadata|existing|scope|resourceGroup|subscriptionId|@options)$/i;

interface Placement {
  readonly declaration: JsonObject;
  readonly path: InputPath;
  readonly frame: Frame;
  readonly group: Group;
  readonly parent: Instance | undefined;
  /** Its symbolic name and its loop's name. */
  readonly labels: readonly string[];
}

export class Instance {
  readonly declaration: JsonObject;
  readonly path: InputPath;
  readonly frame: Frame;
  readonly labels: readonly string[];
  /** In full, also for a nested child. */
  readonly type: string;
  /** How many parts its name has. */
  readonly level: number;
  readonly #placement: Placement;
  #name: string | undefined;
  #id: string | undefined;

  constructor(placement: Placement) {
    ({ declaration: this.declaration, path: this.path, frame: this.frame, labels: this.labels } = placement);
    this.#placement = placement;
    const type = segmentsOf(this.#required("type")).join("/");
    const isShort = placement.parent && !/^[^/]*\./.test(type);
    this.type = isShort ? `${placement.parent?.type}/${type}` : type;
    this.level = segmentsOf(this.type).length - 1;
  }

  /** With those of its parents, as in `namespace/queue`. */
  get name(): string {
    this.#name ??= this.#fullName();
    return this.#name;
  }

  get group(): Group {
    const outer = this.#placement.parent?.group ?? this.#placement.group;
    return {
      subscriptionId: this.#text("subscriptionId") || outer.subscriptionId,
      resourceGroup: this.#text("resourceGroup") || outer.resourceGroup,
    };
  }

  get id(): string {
    this.#id ??= this.is(GROUP_TYPE)
      ? groupId({ ...this.group, resourceGroup: this.name })
      : placed([...this.path, "name"], () => this.#scopeId() + providerPath(this.type, this.name));
    return this.#id;
  }

  /** Whether its condition holds. */
  get isWanted(): boolean {
    return placed(this.path, () => readBoolean("condition", this.evaluated("condition") ?? true));
  }

  get isExisting(): boolean {
    return member(this.declaration, "existing") === true;
  }

  /** Bicep's `@onlyIfNotExists()`. */
  get isOnlyCreated(): boolean {
    return member(member(this.declaration, "@options"), "onlyIfNotExists") !== undefined;
  }

  get dependencies(): string[] {
    const read = (item: unknown) => readText("dependsOn", item);
    return placed(this.path, () => readList("dependsOn", this.evaluated("dependsOn"), read));
  }

  /** What would be sent to the resource's provider. */
  get body(): JsonObject {
    return this.#evaluateBody(this.declaration);
  }

  /** As `body`, but if the value of this one property cannot be known, it is an empty object. */
  bodySparing(property: string): JsonObject {
    const properties = member(this.declaration, "properties");
    const evaluateIt = () =>
      evaluateMember(properties, property, [...this.path, "properties"], this.frame) ?? null;
    if (!isObject(properties) || ifKnown(evaluateIt) !== undefined) return this.body;
    const spared = objectOf([...Object.entries(properties), [property, {}]]);
    return this.#evaluateBody(objectOf([...Object.entries(this.declaration), ["properties", spared]]));
  }

  is(type: string): boolean {
    return sameText(this.type, type);
  }

  evaluated(name: string): unknown {
    this.frame.names.run.budget.beginStretch();
    return evaluateMember(this.declaration, name, this.path, this.frame);
  }

  #fullName(): string {
    const name = this.#required("name");
    const { parent } = this.#placement;
    const isWhole = segmentsOf(name).length >= this.level;
    return parent && !isWhole ? `${parent.name}/${name}` : name;
  }

  #evaluateBody(declaration: JsonObject): JsonObject {
    const own = Object.entries(declaration).filter(([key]) => !DIRECTIONS.test(key));
    const body = evaluate(Object.fromEntries(own), this.path, this.frame) as JsonObject;
    this.frame.names.run.budget.spendOn(body);
    return body;
  }

  #scopeId(): string {
    const scope = this.#text("scope");
    if (!scope) return groupId(this.group);
    return scope.startsWith("/") ? scope : `${groupId(this.group)}/providers/${scope}`;
  }

  #text(name: string): string {
    const value = this.evaluated(name) ?? "";
    if (value === "") return value;
    return placed(this.path, () => {
      const text = readText(name, value);
      checkName(text);
      this.frame.names.run.budget.spendOn(text);
      return text;
    });
  }

  #required(name: string): string {
    return placed(this.path, () => {
      const text = this.#text(name);
      if (text === "") throw resourceErrors.missingProperty(name, "a resource");
      return text;
    });
  }
}

type Surroundings = Pick<Placement, "frame" | "group" | "parent">;

function turnsOf(declaration: JsonObject, path: InputPath, { frame }: Surroundings) {
  const loop = member(declaration, "copy");
  if (loop === undefined) return { frames: [frame], name: undefined };
  const name = loopName(loop, [...path, "copy"], frame);
  const expand = () => loopFrames(loop, { name, isDefault: true }, [...path, "copy"], frame);
  const isNeeded = frame.names.run.options.state.needs(toText(member(declaration, "type")));
  return { frames: isNeeded ? expand() : (ifKnown(expand) ?? []), name };
}

export interface Expansion {
  /** In the order of the template, each parent before its children. */
  readonly instances: Instance[];
  /** Also of the loops that run no turn. */
  readonly labels: Set<string>;
}

/** Unrolls the loops of `owner.resources`, and brings nested children to the top. */
export function expandResources(
  owner: JsonObject,
  ownerPath: InputPath,
  surroundings: Surroundings,
): Expansion {
  const expansion: Expansion = { instances: [], labels: new Set() };

  function addAll(holder: JsonObject, holderPath: InputPath, around: Surroundings, depth: number): void {
    const resources = member(holder, "resources") ?? [];
    for (const [key, declaration] of Object.entries(resources)) {
      const path = [...holderPath, "resources", Array.isArray(resources) ? Number(key) : key];
      const symbols = Array.isArray(resources) ? [] : [key];
      placed(path, () => {
        if (!isObject(declaration)) throw resourceErrors.notAnObject("a resource", declaration);
        if (depth <= LIMITS.childDepth) return;
        throw languageErrors.overLimit("levels of nested resources", LIMITS.childDepth, "Flatten them.");
      });

      const { frames, name } = turnsOf(declaration, path, around);
      const shared = name === undefined ? symbols : [...new Set([...symbols, name])];
      for (const label of shared) expansion.labels.add(label);
      for (const [index, frame] of frames.entries()) {
        placed(path, () => frame.names.run.budget.countResource());
        const labels = [...shared, ...symbols.map((symbol) => `${symbol}[${index}]`)];
        const instance = new Instance({ ...around, declaration, path, frame, labels });
        expansion.instances.push(instance);
        addAll(declaration, path, { ...around, frame, parent: instance }, depth + 1);
      }
    }
  }

  addAll(owner, ownerPath, surroundings, 0);
  return expansion;
}

/** What is remembered of a deployment. As in Azure, the values of secure types are not. */

import type { Change } from "../arm/changes.ts";
import type { Deployment } from "../deployment/deploy.ts";
import type { Source } from "../deployment/source.ts";
import { readType } from "../language/parameters.ts";
import { typeNameOf } from "../language/types.ts";
import { type JsonObject, member, toJson } from "../language/values.ts";

export interface TypedValue {
  readonly type: string | undefined;
  readonly value?: unknown;
}

export interface DeploymentRecord extends Pick<Deployment, "name" | "skipped" | "unenforced" | "warnings"> {
  /** It is stored as failed before it changes anything, so that is what a crash leaves. */
  readonly state: "Failed" | "Succeeded";
  readonly timeMs: number;
  readonly durationMs: number;
  readonly correlationId: string;
  readonly tags?: JsonObject;
  /** Those that were given. */
  readonly parameters: Readonly<Record<string, TypedValue>>;
  readonly outputs: Readonly<Record<string, TypedValue>>;
  readonly changes: readonly Pick<Change, "resourceId" | "type" | "name" | "changeType">[];
}

const SECURE_TYPE = /"type":"secure/i;

/** A secure type may be a property of another, or be one of the definitions. */
function mayBeSecure(declaration: unknown, template: JsonObject): boolean {
  const text = toJson(declaration);
  return (
    SECURE_TYPE.test(text) ||
    (/"\$ref":/i.test(text) && SECURE_TYPE.test(toJson(member(template, "definitions"))))
  );
}

export function summarize(source: Source, deployment: Deployment) {
  const template = source.template as JsonObject;

  function entryOf(section: string, name: string, value: unknown): [string, TypedValue] {
    const declaration = member(member(template, section), name);
    const type = typeNameOf(readType(declaration, template));
    return [name, mayBeSecure(declaration, template) ? { type } : { type, value: JSON.parse(toJson(value)) }];
  }

  const parameters = source.parameters.given
    .map(({ name, value }) => ({ name, value: value(undefined) }))
    .filter(({ value }) => value !== undefined)
    .map(({ name, value }) => entryOf("parameters", name, value));
  const outputs = Object.entries(deployment.outputs).map(([name, { value }]) =>
    entryOf("outputs", name, value),
  );
  const { name, skipped, unenforced, warnings, changes } = deployment;
  return {
    name,
    skipped,
    unenforced,
    warnings,
    parameters: Object.fromEntries(parameters),
    outputs: Object.fromEntries(outputs),
    changes: changes.map(({ resourceId, type, name, changeType }) => ({
      resourceId,
      type,
      name,
      changeType,
    })),
  } satisfies Partial<DeploymentRecord>;
}

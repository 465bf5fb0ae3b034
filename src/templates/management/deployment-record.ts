/** What is remembered of a deployment. As in Azure, the values of secure types are not. */

import type { Change } from "../arm/changes.ts";
import type { Deployment } from "../deployment/deploy.ts";
import type { Source } from "../deployment/source.ts";
import { type JsonObject, member, toJson } from "../language/values.ts";

export interface TypedValue {
  readonly type: string | undefined;
  readonly value?: unknown;
}

export interface DeploymentRecord extends Pick<Deployment, "name" | "skipped" | "unenforced" | "warnings"> {
  readonly timeMs: number;
  readonly durationMs: number;
  readonly correlationId: string;
  readonly tags?: JsonObject;
  /** Those that were given. */
  readonly parameters: Readonly<Record<string, TypedValue>>;
  readonly outputs: Readonly<Record<string, TypedValue>>;
  readonly changes: readonly Pick<Change, "resourceId" | "type" | "name" | "changeType">[];
}

/** A secure type may be a property of another, or hide behind a `$ref`. */
const mayBeSecure = (declaration: unknown) => /"type":"secure|"\$ref":/i.test(toJson(declaration));

function typedValue(declaration: unknown, value: unknown): TypedValue {
  const written = String(member(declaration, "type") ?? "Object").toLowerCase();
  const type = written.replace(/^.|(?<=^secure)./g, (letter) => letter.toUpperCase());
  return mayBeSecure(declaration) ? { type } : { type, value: JSON.parse(toJson(value)) };
}

export function summarize(source: Source, deployment: Deployment) {
  const declared = (section: string, name: string) => member(member(source.template, section), name);
  const parameters = source.parameters.given
    .map(({ name, value }) => [name, value(undefined)] as const)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => [name, typedValue(declared("parameters", name), value)]);
  const outputs = Object.entries(deployment.outputs).map(([name, { type, value }]) => [
    name,
    type?.startsWith("Secure") ? { type } : { type, value },
  ]);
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

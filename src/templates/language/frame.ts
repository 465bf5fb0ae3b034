/** What an expression can see from where it stands. */

import type { InputPath } from "../../errors/resources.ts";
import type { Call } from "./expression.ts";
import type { Run } from "./run.ts";
import type { JsonObject } from "./values.ts";

/** Where a template is deployed to, and under which name. */
export interface Target {
  readonly subscriptionId: string;
  readonly resourceGroup: string;
  readonly location: string;
  readonly deploymentName: string;
}

/** The resources of a template, by symbolic name, name or id. */
export interface References {
  /** The whole resource, as it is once deployed. */
  get(name: string): JsonObject;
  /** Those of a loop. */
  getAll(name: string): JsonObject[];
  listKeys(name: string): JsonObject;
  /** Deploys the resource now, if the template has it. */
  deployFirst(name: string): void;
  /** The id, name and type, which need no deployment. */
  identify(name: string): JsonObject;
}

/** One template's names. */
export interface Names {
  readonly run: Run;
  readonly template: JsonObject;
  readonly path: InputPath;
  readonly target: Target;
  readonly references: References;
  parameter(name: string): unknown;
  variable(name: string): unknown;
  /** Calls a function that the template defines. */
  call(call: Call, args: readonly unknown[]): unknown;
}

export interface Loop {
  readonly name: string | undefined;
  readonly index: number;
  /** Whether `copyIndex()` means this loop when it names none. */
  readonly isDefault: boolean;
}

export interface Frame {
  readonly names: Names;
  /** The innermost last. */
  readonly loops: readonly Loop[];
  /** By name in lower case. */
  readonly lambdaVariables?: ReadonlyMap<string, unknown>;
  /** The parameter whose default is being evaluated. */
  readonly parameterName?: string;
  /** Within a function of the template, its arguments take the place of the parameters. */
  readonly functionArguments?: JsonObject;
}

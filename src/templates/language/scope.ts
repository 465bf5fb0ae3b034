/** One template's parameters, variables and functions. */

import type { InputPath } from "../../errors/resources.ts";
import { languageErrors, placed } from "../../errors/template-language.ts";
import { evaluate, evaluateLoop, evaluateMember, ifKnown, isLoopList, loopName } from "./evaluate.ts";
import type { Call } from "./expression.ts";
import type { Names, References, Target } from "./frame.ts";
import { bindParameters, type ParameterSource } from "./parameters.ts";
import type { Run } from "./run.ts";
import { entriesOf, NamedValues } from "./sections.ts";
import { type JsonObject, member, sameText, toText } from "./values.ts";

export interface ScopeOptions {
  readonly run: Run;
  readonly template: JsonObject;
  readonly path: InputPath;
  readonly target: Target;
  readonly references: References;
}

const STEPS_PER_NAMESPACE = 4;
/** Each is kept until the deployment ends, and a loop of modules multiplies them. */
const STEPS_PER_NAME = 16;

function bindVariables(names: Names): NamedValues {
  const variables = new NamedValues("variable");
  const frame = { names, loops: [] };
  const sectionPath = [...names.path, "variables"];
  function add(name: string, compute: () => unknown): void {
    placed(sectionPath, () => variables.add(name, names.run.lazy(`The variable '${name}'`, compute)));
  }

  for (const [key, value] of entriesOf(names.template, "variables", names.path)) {
    const path = [...sectionPath, key];
    if (!isLoopList(key, value)) {
      add(key, () => evaluate(value, path, frame));
      continue;
    }
    for (const [index, loop] of value.entries()) {
      const name = loopName(loop, [...path, index], frame);
      add(name, () => evaluateLoop(loop, name, [...path, index], frame));
    }
  }
  return variables;
}

function callFunction(names: Names, call: Call, args: readonly unknown[]): unknown {
  const [namespace = "", name = ""] = call.name.split(".");
  for (const [index, group] of [member(names.template, "functions") ?? []].flat().entries()) {
    names.run.budget.spend(STEPS_PER_NAMESPACE);
    const definition = member(member(group, "members"), name);
    if (!definition || !sameText(toText(member(group, "namespace") ?? ""), namespace)) continue;

    const declared = [member(definition, "parameters") ?? []].flat();
    if (declared.length !== args.length) {
      throw languageErrors.argumentCount(call.name, declared.length, declared.length, args.length);
    }
    const functionArguments = Object.fromEntries(
      declared.map((one, at) => [toText(member(one, "name")), args[at]]),
    );
    const path = [...names.path, "functions", index, "members", name, "output"];
    return evaluateMember(member(definition, "output"), "value", path, {
      names,
      loops: [],
      functionArguments,
    });
  }
  throw languageErrors.unknownFunction(call.name, undefined);
}

export interface Scope {
  readonly names: Names;
  /** Evaluates every parameter and variable, as Azure does, so that a fault in an unused one shows too. */
  checkAll(): void;
}

export function openScope(options: ScopeOptions, source: ParameterSource): Scope {
  const names: Names = {
    ...options,
    parameter: (name) => parameters.get(name),
    variable: (name) => variables.get(name),
    call: (call, args) => callFunction(names, call, args),
  };
  const parameters = bindParameters(names, source);
  const variables = bindVariables(names);
  options.run.budget.spend((parameters.names.length + variables.names.length) * STEPS_PER_NAME);
  return {
    names,
    checkAll() {
      for (const name of parameters.names) ifKnown(() => parameters.get(name));
      for (const name of variables.names) ifKnown(() => variables.get(name));
    },
  };
}

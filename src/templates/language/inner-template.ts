/** Reads a `Microsoft.Resources/deployments` resource, which is what a Bicep module compiles to. */

import { type InputPath, resourceErrors } from "../../errors/resources.ts";
import { languageErrors, placed } from "../../errors/template-language.ts";
import { readChoice } from "../../resources/fields.ts";
import { evaluate, evaluateMember } from "./evaluate.ts";
import type { Instance } from "./instance.ts";
import { givenValue, type ParameterSource } from "./parameters.ts";
import { readTemplate } from "./sections.ts";
import { type JsonObject, member } from "./values.ts";

export interface InnerTemplate {
  readonly template: JsonObject;
  readonly path: InputPath;
  /** Undefined if its expressions see the outer template's parameters and variables. */
  readonly parameters: ParameterSource | undefined;
}

function parametersOf(properties: unknown, { frame }: Instance, path: InputPath): ParameterSource {
  const written = member(properties, "parameters") ?? {};
  const isComputed = typeof written === "string";
  const entries = Object.entries((isComputed ? evaluate(written, path, frame) : written) ?? {});
  return {
    given: entries.map(([name, entry]) => ({
      name,
      value: () => givenValue(name, isComputed ? entry : evaluate(entry, [...path, name], frame)),
      place: { input: "template", path: [...path, name] },
    })),
    missing: ([name = ""]) => languageErrors.missingModuleParameter(name),
  };
}

export function readInnerTemplate(deployment: Instance): InnerTemplate {
  const { frame } = deployment;
  const path = [...deployment.path, "properties"];
  const properties = member(deployment.declaration, "properties");
  const evaluated = (name: string) => evaluateMember(properties, name, path, frame);

  return placed(path, () => {
    if (member(properties, "templateLink")) throw languageErrors.linkedTemplate();
    if (member(properties, "parametersLink")) throw languageErrors.linkedParameters();
    const mode = readChoice("mode", evaluated("mode") ?? "Incremental", ["Incremental", "Complete"]);
    if (mode === "Complete") throw languageErrors.completeMode();

    const written = member(properties, "template");
    if (written === undefined) throw resourceErrors.missingProperty("template", "the deployment");
    const templatePath = [...path, "template"];
    const template = readTemplate(
      typeof written === "string" ? evaluated("template") : written,
      templatePath,
    );

    const usual = member(frame.names.template, "languageVersion") ? "inner" : "outer";
    const scope = member(evaluated("expressionEvaluationOptions"), "scope") ?? usual;
    const isInner = readChoice("scope", scope, ["inner", "outer", "NotSpecified"]) === "inner";
    const parameters = isInner ? parametersOf(properties, deployment, [...path, "parameters"]) : undefined;
    return { template, path: templatePath, parameters };
  });
}

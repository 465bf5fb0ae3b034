/** Starts the evaluation of a template, and puts its refusals in the user's terms. */

import { ResourceError } from "../../errors/resources.ts";
import { languageErrors } from "../../errors/template-language.ts";
import {
  DEFAULT_LOCATION,
  DEFAULT_RESOURCE_GROUP,
  DEFAULT_SUBSCRIPTION_ID,
} from "../../resources/placement.ts";
import { Evaluation } from "../language/evaluation.ts";
import type { Target } from "../language/frame.ts";
import { Run, type RunOptions } from "../language/run.ts";
import { checkSyntax, readTemplate } from "../language/sections.ts";
import type { Source } from "./source.ts";

/** As in Azure's tools, a deployment is named after its file. */
export function targetOf(fileName: string, given: Partial<Target> = {}): Target {
  const stem = fileName.replace(/^.*[\\/]/, "").replace(/\.[^.]*$/, "");
  return {
    subscriptionId: given.subscriptionId ?? DEFAULT_SUBSCRIPTION_ID,
    resourceGroup: given.resourceGroup ?? DEFAULT_RESOURCE_GROUP,
    location: given.location ?? DEFAULT_LOCATION,
    deploymentName: given.deploymentName ?? stem,
  };
}

export function withEvaluation<Result>(
  source: Source,
  target: Target,
  options: RunOptions,
  use: (evaluation: Evaluation, run: Run) => Result,
): Result {
  const run = new Run(options);
  try {
    const template = readTemplate(source.template, []);
    checkSyntax(template, [], run);
    return use(new Evaluation({ run, template, path: [], target, depth: 0, names: source.parameters }), run);
  } catch (thrown) {
    // Values, variables and functions can nest in ways that no single limit sees.
    const isOverflow = thrown instanceof Error && thrown.message.endsWith("Maximum call stack size exceeded");
    const error = isOverflow ? languageErrors.tooDeep() : thrown;
    throw error instanceof ResourceError ? source.refusal(error, run.withoutSecrets(error.reason)) : error;
  }
}

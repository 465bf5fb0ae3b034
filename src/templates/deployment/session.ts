/** Starts the evaluation of a template, and puts its refusals in the user's terms. */

import { createContext, runInContext } from "node:vm";
import { ResourceError } from "../../errors/resources.ts";
import { languageErrors } from "../../errors/template-language.ts";
import {
  DEFAULT_LOCATION,
  DEFAULT_RESOURCE_GROUP,
  DEFAULT_SUBSCRIPTION_ID,
} from "../../resources/placement.ts";
import { Evaluation } from "../language/evaluation.ts";
import type { Target } from "../language/frame.ts";
import { EVALUATION_MS_MAX } from "../language/limits.ts";
import { Run, type RunOptions } from "../language/run.ts";
import { checkSyntax, readTemplate } from "../language/sections.ts";
import type { Source } from "./source.ts";

const TIMED = createContext();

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

function causeOf(thrown: unknown): unknown {
  const { code, message } = Object(thrown);
  if (code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return languageErrors.tooMuchWork();
  // Values, variables and functions can nest in ways that no single limit sees.
  return String(message).endsWith("Maximum call stack size exceeded") ? languageErrors.tooDeep() : thrown;
}

export function withEvaluation<Result>(
  source: Source,
  target: Target,
  options: RunOptions,
  use: (evaluation: Evaluation, run: Run) => Result,
): Result {
  const run = new Run(options);
  function evaluate(): Result {
    const template = readTemplate(source.template, []);
    checkSyntax(template, [], run);
    return use(new Evaluation({ run, template, path: [], target, depth: 0, names: source.parameters }), run);
  }
  try {
    // Nothing is compiled from the template: this is the one way to interrupt code that does not yield.
    return runInContext("evaluate()", Object.assign(TIMED, { evaluate }), {
      timeout: EVALUATION_MS_MAX,
      displayErrors: false,
    });
  } catch (thrown) {
    const error = causeOf(thrown);
    throw error instanceof ResourceError ? source.refusal(error, run.withoutSecrets(error.reason)) : error;
  } finally {
    TIMED.evaluate = undefined;
  }
}

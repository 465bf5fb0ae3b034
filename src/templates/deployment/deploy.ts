/** Deploys a template: evaluates all of it into a draft, and only then changes anything. */

import { BuswayError } from "../../errors/busway-error.ts";
import { UnknownValue } from "../../errors/template-language.ts";
import { templateErrors } from "../../errors/templates.ts";
import { readGroupName } from "../../resources/placement.ts";
import { type Change, changesOf } from "../arm/changes.ts";
import { checkRoom, checkTiers, commitDraft } from "../arm/commit.ts";
import { Draft } from "../arm/draft.ts";
import type { Estate } from "../arm/estate.ts";
import type { Target } from "../language/frame.ts";
import type { Output } from "../language/outputs.ts";
import type { RunOptions } from "../language/run.ts";
import { DraftState, type Note, Plan } from "./plan.ts";
import { targetOf, withEvaluation } from "./session.ts";
import type { Skipped } from "./skipped.ts";
import { Source, type TemplateInput } from "./source.ts";

export interface DeploymentRequest extends TemplateInput, Partial<Target> {
  /** Checks the template and tells what it would change, but changes nothing. */
  readonly isWhatIf?: boolean;
}

export interface Deployment {
  readonly name: string;
  readonly resourceGroup: string;
  readonly isWhatIf: boolean;
  /** One for each resource, also for those that stay as they are. */
  readonly changes: readonly Change[];
  readonly skipped: readonly Skipped[];
  /** Restrictions that Azure would enforce, and Busway does not. */
  readonly unenforced: readonly Note[];
  readonly warnings: readonly Note[];
  /** None in a what-if. */
  readonly outputs: Readonly<Record<string, Output>>;
}

export interface PlannedDeployment {
  readonly report: Deployment;
  /** Call it once the draft is committed, as only then do new namespaces have their addresses. */
  outputs(): Deployment["outputs"];
}

/** JSON has no integers of 64 bits, so those that a number cannot hold are given as text. */
function sendable(output: Output): Output {
  return JSON.parse(
    JSON.stringify(output, (_key, value) => (typeof value === "bigint" ? String(value) : value)),
  );
}

function checkRoomFor(draft: Draft, { template }: DeploymentRequest): void {
  try {
    checkTiers(draft);
    checkRoom(draft);
  } catch (error) {
    throw error instanceof BuswayError ? templateErrors.inFile(template.name, error) : error;
  }
}

/** Adds the template's resources to the draft. */
export function planDeployment(draft: Draft, request: DeploymentRequest): PlannedDeployment {
  const { estate } = draft;
  const source = new Source(request);
  const target = targetOf(request.template.name, request);
  const { deploymentName: name } = target;
  const resourceGroup = readGroupName(target.resourceGroup);
  const plan = new Plan(draft);
  const options: RunOptions = { state: plan, nowMs: estate.now(), seed: estate.newKey() };

  const known = withEvaluation(source, target, options, (evaluation, run) => {
    evaluation.visitAll();
    plan.finish();
    for (const message of run.warnings) plan.warnings.push({ name, message });
    return Object.entries(evaluation.outputs()).filter(([output, { value }]) => {
      if (!(value instanceof UnknownValue)) return true;
      plan.warnings.push({
        name,
        message: `The output '${output}' is left out. ${run.withoutSecrets(value.reason)}`,
      });
      return false;
    });
  });

  checkRoomFor(draft, request);
  const { skipped, unenforced, warnings } = plan;
  const changes = changesOf(draft, plan.touched);
  const isWhatIf = request.isWhatIf === true;
  return {
    report: { name, resourceGroup, isWhatIf, changes, skipped, unenforced, warnings, outputs: {} },
    outputs() {
      if (known.length === 0) return {};
      const state = new DraftState(draft);
      const outputs = withEvaluation(source, target, { ...options, state }, (evaluation) =>
        evaluation.outputs(),
      );
      return Object.fromEntries(
        known.map(([output, planned]) => [output, sendable(outputs[output] ?? planned)]),
      );
    },
  };
}

/** Is told before the first change and after the last, so that a crash in between leaves a trace. */
export type Witness = (deployment: Deployment, state: "Failed" | "Succeeded") => Promise<void>;

export async function deploy(
  estate: Estate,
  request: DeploymentRequest,
  witness?: Witness,
): Promise<Deployment> {
  const { draft, report, outputs } = await estate.consult((consulted) => {
    const draft = new Draft(consulted, { isOfTemplate: true });
    return { draft, ...planDeployment(draft, request) };
  });
  if (report.isWhatIf) return report;
  await witness?.(report, "Failed");
  await commitDraft(draft);
  const deployment = { ...report, outputs: outputs() };
  await witness?.(deployment, "Succeeded");
  return deployment;
}

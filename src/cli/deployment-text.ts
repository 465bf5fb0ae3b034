/** A deployment's result, laid out for people. */

import type { Change, PropertyChange } from "../templates/arm/changes.ts";
import type { Deployment } from "../templates/deployment/deploy.ts";
import { sentence } from "./layout.ts";
import { secret } from "./output.ts";

const CHANGE_TYPES = {
  Create: { sign: "+", done: "created", planned: "to create" },
  Modify: { sign: "~", done: "changed", planned: "to change" },
  Delete: { sign: "-", done: "deleted", planned: "to delete" },
  NoChange: { sign: "=", done: "unchanged", planned: "unchanged" },
};

/** `Microsoft.ServiceBus/namespaces/queues` becomes `queue`. */
function kindOf({ type }: Change): string {
  const singular = type.replace(/^.*\/|s$/g, "");
  return singular.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
}

function textOf(value: unknown): string {
  if (value === undefined) return "(none)";
  return typeof value === "string" ? value : JSON.stringify(value);
}

function deltaLine({ path, before, after }: PropertyChange): string {
  const change = `${textOf(before)} -> ${textOf(after)}`;
  // A webhook's address may hold a secret.
  return `    ${path.replace(/^properties\./, "")}: ${path.includes(".notifications") ? secret(change) : change}`;
}

function changeLines(change: Change): string[] {
  if (change.changeType === "NoChange") return [];
  return [
    `${CHANGE_TYPES[change.changeType].sign} ${kindOf(change)} ${change.name}`,
    ...change.delta.map(deltaLine),
  ];
}

function summary({ changes, skipped, isWhatIf }: Deployment): string {
  const counts = Object.entries(CHANGE_TYPES).flatMap(([type, { done, planned }]) => {
    const count = changes.filter(({ changeType }) => changeType === type).length;
    return count === 0 ? [] : `${count} ${isWhatIf ? planned : done}`;
  });
  if (skipped.length > 0) counts.push(`${skipped.length} skipped`);
  const tally = counts.join(", ") || "the template has no resources";
  if (changes.every(({ changeType }) => changeType === "NoChange")) return `No changes: ${tally}.`;
  return isWhatIf ? `What if: ${tally}. Nothing was changed.` : `Deployed: ${tally}.`;
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [`${title}:`, ...lines.map((line) => `  ${line}`)];
}

export function describeDeployment(deployment: Deployment): string {
  const { changes, skipped, unenforced, warnings, outputs } = deployment;
  const noteLines = (notes: typeof warnings) => notes.map(({ name, message }) => `${name}: ${message}`);
  const outputLines = Object.entries(outputs).map(([name, { value, isSecret }]) => {
    return `${name}: ${isSecret ? secret(textOf(value)) : textOf(value)}`;
  });
  const lines = [
    ...changes.flatMap(changeLines),
    ...section(
      "Skipped",
      skipped.map(({ type, name, reason }) => `${type} ${name}: ${reason}`),
    ),
    ...section("Not enforced", noteLines(unenforced)),
    ...section("Warnings", noteLines(warnings)),
    ...section("Outputs", outputLines),
    summary(deployment),
  ];
  return lines.map(sentence).join("");
}

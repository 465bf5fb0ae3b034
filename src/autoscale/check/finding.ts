/** What a check reports. docs/simulation.md lists the codes. */

import type { InputPath } from "../../errors/resources.ts";

export const SEVERITIES = ["error", "warning", "info"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  /** An error cannot work on Service Bus as it is written. A warning works, but probably not as was meant. */
  readonly severity: Severity;
  readonly code: string;
  readonly message: string;
  readonly fix: string;
  /** It starts inside the resource's `properties`. */
  readonly path: InputPath;
}

function findingOf(severity: Severity) {
  return (code: string, path: InputPath, message: string, fix: string): Finding => {
    return { severity, code, message, fix, path };
  };
}

export const error = findingOf("error");
export const warning = findingOf("warning");
export const info = findingOf("info");

export function within(outerPath: InputPath, findings: Iterable<Finding>): Finding[] {
  return [...findings].map((finding) => ({ ...finding, path: [...outerPath, ...finding.path] }));
}

/** What `busway autoscale check` says of the draft, each finding beside what it is about. */

import type { Finding } from "../../../src/autoscale/check/finding.ts";
import { plural } from "../../format.ts";
import { Notice } from "../../ui/states.tsx";
import { useCheck, useEditor } from "./editor.ts";
import { conditionOf } from "./model/conditions.ts";
import { inPageWords } from "./model/wording.ts";

const SHOWN_MIN = 2;
const TONES = { error: "danger", warning: "warning", info: "info" } as const;

export interface PlacedFinding extends Finding {
  readonly conditionId?: number;
}

export function useFindings(): PlacedFinding[] {
  const { draft, isAdaptive } = useEditor();
  const { findings = [], profiles = [] } = useCheck().data ?? {};
  // Adaptive mode keeps the rules for Azure's sake, and neither uses nor shows them.
  const isShown = ({ code, path }: Finding) => !isAdaptive || code === "invalid" || !path.includes("rules");
  const placed = findings.filter(isShown).map((finding) => {
    const [section, index] = finding.path;
    const profile = section === "profiles" ? profiles[Number(index)] : undefined;
    const words = { message: inPageWords(finding.message), fix: inPageWords(finding.fix) };
    return { ...finding, ...words, conditionId: profile && conditionOf(profile, draft.conditions)?.id };
  });
  // Each companion repeats the findings of the condition that it copies.
  return [...new Map(placed.map((each) => [`${each.conditionId} ${each.message}`, each])).values()];
}

/** A value that is refused is shown beside its field, if it has one. */
export function refusalAt(findings: readonly Finding[], ...keys: (string | number)[]): string | undefined {
  return findings.find(
    ({ code, path }) => code === "invalid" && `.${path.join(".")}`.endsWith(`.${keys.join(".")}`),
  )?.message;
}

/** The gravest come first, and a long list folds. */
export function Findings({ findings }: { findings: readonly Finding[] }) {
  if (findings.length === 0) return null;
  const notices = findings.map(({ severity, code, message, fix }) => (
    <Notice key={message} tone={TONES[severity]}>
      {message} {code !== "invalid" && <span className="muted">{fix}</span>}
    </Notice>
  ));
  const shownCount = Math.max(SHOWN_MIN, findings.filter(({ severity }) => severity === "error").length);
  const folded = notices.slice(shownCount);
  return (
    <div className="findings">
      {notices.slice(0, shownCount)}
      {folded.length > 0 && (
        <details>
          <summary>{plural(folded.length, "more finding")}</summary>
          <div className="findings">{folded}</div>
        </details>
      )}
    </div>
  );
}

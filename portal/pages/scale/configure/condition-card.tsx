import { ArrowUpIcon, TrashIcon } from "@primer/octicons-react";
import type { ReactNode } from "react";
import type { Finding } from "../../../../src/autoscale/check/finding.ts";
import { displayName } from "../../../../src/autoscale/setting/companion-name.ts";
import { IconButton } from "../../../ui/button.tsx";
import { Choices, SelectField, TextField } from "../../../ui/fields.tsx";
import { Badge } from "../../../ui/states.tsx";
import { useEditor } from "../editor.ts";
import { Findings, refusalAt } from "../findings.tsx";
import { type Condition, isDefault, withFallbackRules, withLimit } from "../model/conditions.ts";
import { RuleList } from "./rule-list.tsx";
import { ScheduleFields } from "./schedule-fields.tsx";
import { colourOf } from "./week-calendar.tsx";

const MODES = [
  { value: "metric", label: "Scale based on a metric" },
  { value: "units", label: "Scale to specific messaging units" },
];
const ADAPTIVE_MODES = MODES.with(0, { value: "metric", label: "Adapt to the load" });
const LIMITS = [
  ["minimum", "Minimum"],
  ["maximum", "Maximum"],
  ["default", "Default"],
] as const;
/** A refusal of one of these is shown beside its field. */
const FIELDS = ["name", "minimum", "maximum", "default", "days", "start", "end"];

export interface ConditionProps {
  readonly condition: Condition;
  readonly findings: readonly Finding[];
}

export function ConditionCard({ condition, findings }: ConditionProps) {
  const { choices, isAdaptive, editCondition } = useEditor();
  const { id, capacity, units } = condition;
  const set = (changes: Partial<Condition>) => editCondition(id, changes);
  const sizes = choices.sizes.map(String);
  const isBesideField = ({ code, path }: Finding) =>
    code === "invalid" && FIELDS.includes(String(path.at(-1)));

  function setMode(mode: string): void {
    const next = { ...condition, units: mode === "units" ? capacity.default : undefined };
    set(isAdaptive ? withFallbackRules(next, choices.advised) : next);
  }

  return (
    <section className="card condition" aria-label={`Condition: ${displayName(condition)}`}>
      <Heading condition={condition} findings={findings} />
      <Part name="Scale mode">
        <Choices
          label="Scale mode"
          isLabelHidden
          options={isAdaptive ? ADAPTIVE_MODES : MODES}
          value={units === undefined ? "metric" : "units"}
          onChange={setMode}
        />
      </Part>
      {units === undefined && !isAdaptive && (
        <Part name="Rules">
          <RuleList condition={condition} />
        </Part>
      )}
      <Part name={units === undefined ? "Unit limits" : "Messaging units"}>
        <div className="limits">
          {units === undefined ? (
            LIMITS.map(([key, label]) => (
              <SelectField
                key={key}
                label={label}
                options={sizes}
                value={capacity[key]}
                error={refusalAt(findings, key)}
                onChange={(value) => set({ capacity: withLimit(capacity, key, value) })}
              />
            ))
          ) : (
            <SelectField
              label="Messaging units"
              isLabelHidden
              options={sizes}
              value={units}
              onChange={(next) => set({ units: next })}
            />
          )}
        </div>
      </Part>
      <Part name="Schedule">
        {isDefault(condition) ? (
          <p className="muted part-text">This condition applies when none of the others does.</p>
        ) : (
          <ScheduleFields condition={condition} findings={findings} />
        )}
      </Part>
      <Findings findings={findings.filter((finding) => !isBesideField(finding))} />
    </section>
  );
}

function Heading({ condition, findings }: ConditionProps) {
  const { draft, saved, edit, editCondition } = useEditor();
  const { conditions } = draft;
  const name = displayName(condition);
  const index = conditions.indexOf(condition);
  const above = conditions[index - 1];
  const isTaken = conditions.slice(0, index).some((other) => other.name === condition.name);
  const others = conditions.toSpliced(index, 1);
  return (
    <div className="condition-head">
      <i className="swatch" style={{ background: colourOf(name, conditions) }} />
      <TextField
        label="Condition name"
        isLabelHidden
        value={name}
        error={refusalAt(findings, "name") ?? (isTaken ? "Another condition has this name." : undefined)}
        onChange={(next) => editCondition(condition.id, { name: next })}
      />
      {isDefault(condition) && <Badge>Default condition</Badge>}
      {saved?.enabled && saved.run?.profile === name && <Badge tone="success">Applies now</Badge>}
      <span className="push nowrap">
        {above && !isDefault(above) && (
          <IconButton
            icon={ArrowUpIcon}
            label={`Move ${name} up`}
            onClick={() => edit({ conditions: others.toSpliced(index - 1, 0, condition) })}
          />
        )}
        {!isDefault(condition) && others.length > 0 && (
          <IconButton
            icon={TrashIcon}
            label={`Remove ${name}`}
            onClick={() => edit({ conditions: others })}
          />
        )}
      </span>
    </div>
  );
}

function Part({ name, children }: { name: string; children: ReactNode }) {
  return (
    <div className="condition-part">
      <span>{name}</span>
      <div className="stack">{children}</div>
    </div>
  );
}

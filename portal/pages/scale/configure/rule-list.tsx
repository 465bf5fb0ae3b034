import {
  ArrowDownIcon,
  ArrowUpIcon,
  DashIcon,
  PencilIcon,
  PlusIcon,
  TrashIcon,
} from "@primer/octicons-react";
import { plural } from "../../../format.ts";
import { Button, IconButton } from "../../../ui/button.tsx";
import { DialogButton } from "../../../ui/dialog-button.tsx";
import { useEditor } from "../editor.ts";
import type { Condition, RuleJson } from "../model/conditions.ts";
import { describeAction, describeSubject, describeThreshold, minutesOf } from "../model/rules.ts";
import { RuleEditor } from "./rule-editor.tsx";

const DIRECTIONS = {
  Increase: { label: "Scale out", icon: ArrowUpIcon, tone: "danger" },
  Decrease: { label: "Scale in", icon: ArrowDownIcon, tone: "info" },
  None: { label: "No action", icon: DashIcon, tone: "neutral" },
};

export function RuleList({ condition }: { condition: Condition }) {
  const { choices, editCondition } = useEditor();
  const { id, rules } = condition;
  const setRules = (next: RuleJson[]) => editCondition(id, { rules: next });
  const advised = choices.advised.properties.profiles.flatMap((profile) => profile.rules);
  const isLike = (one: RuleJson, other: RuleJson) =>
    one.metricTrigger.metricName === other.metricTrigger.metricName &&
    one.scaleAction.direction === other.scaleAction.direction;
  // A new rule starts as the next one that is missing: out and in on CPU, and then on memory.
  const byMetric = advised.toSorted((one, other) =>
    one.metricTrigger.metricName.localeCompare(other.metricTrigger.metricName),
  );
  const missing = byMetric.filter((each) => !rules.some((rule) => isLike(rule, each)));
  const suggested = missing[0] ?? (advised[0] as RuleJson);
  return (
    <div className="entries">
      {rules.length === 0 ? (
        <p className="muted part-text">No rules yet. Add one to scale out, and one to scale in.</p>
      ) : (
        <ul className="rules" aria-label="Rules">
          {rules.map((rule, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: rules have no names.
            <li key={index}>
              <RuleText {...rule} />
              <span className="nowrap">
                <DialogButton
                  icon={PencilIcon}
                  label={`Edit rule ${index + 1}`}
                  dialog={(close) => (
                    <RuleEditor
                      rule={rule}
                      submitLabel="Update"
                      onDone={(next) => setRules(rules.with(index, next))}
                      onClose={close}
                    />
                  )}
                />
                <IconButton
                  icon={TrashIcon}
                  label={`Remove rule ${index + 1}`}
                  onClick={() => setRules(rules.toSpliced(index, 1))}
                />
              </span>
            </li>
          ))}
        </ul>
      )}
      <div className="row">
        <DialogButton
          icon={PlusIcon}
          dialog={(close) => (
            <RuleEditor
              rule={suggested}
              submitLabel="Add"
              onDone={(added) => setRules([...rules, added])}
              onClose={close}
            />
          )}
        >
          Add a rule
        </DialogButton>
        {missing.length > 0 && (
          <Button variant="quiet" onClick={() => setRules([...rules, ...missing])}>
            Add the advised rules
          </Button>
        )}
      </div>
    </div>
  );
}

function RuleText({ metricTrigger, scaleAction }: RuleJson) {
  const { label, icon: Icon, tone } = DIRECTIONS[scaleAction.direction];
  const minutes = (duration: string) => plural(minutesOf(duration), "minute");
  return (
    <>
      <span className={`badge ${tone}`}>
        <Icon size={12} /> {label}
      </span>
      <div>
        <strong>
          {describeSubject(metricTrigger)} {describeThreshold(metricTrigger)}
        </strong>
        <small className="muted">
          {metricTrigger.timeAggregation} over {minutes(metricTrigger.timeWindow)}
        </small>
      </div>
      <div>
        {describeAction(scaleAction)}
        <small className="muted">Cool down for {minutes(scaleAction.cooldown)}</small>
      </div>
    </>
  );
}

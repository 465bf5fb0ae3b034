import { PlusIcon, TrashIcon } from "@primer/octicons-react";
import type { Finding } from "../../../../src/autoscale/check/finding.ts";
import { withAdaptive, withoutAdaptive } from "../../../../src/autoscale/setting/adaptive-tag.ts";
import { api } from "../../../api/client.ts";
import { useNamespace } from "../../../api/namespace.ts";
import { formatTime, plural } from "../../../format.ts";
import { Button } from "../../../ui/button.tsx";
import { Confirm } from "../../../ui/dialog.tsx";
import { DialogButton } from "../../../ui/dialog-button.tsx";
import { Choices, SelectField, TextField } from "../../../ui/fields.tsx";
import { Card, Facts } from "../../../ui/page.tsx";
import { useEditor } from "../editor.ts";
import { Findings, refusalAt, useFindings } from "../findings.tsx";
import { type Condition, isDefault, withFallbackRules } from "../model/conditions.ts";
import { withProperties } from "../model/draft.ts";
import { inPageWords } from "../model/wording.ts";
import { ConditionCard } from "./condition-card.tsx";
import { newWeekly } from "./schedule-fields.tsx";
import { WeekCalendar } from "./week-calendar.tsx";

const MODES = [
  { value: "manual", label: "Manual scale", hint: "Keep a fixed number of messaging units." },
  { value: "custom", label: "Custom autoscale", hint: "Scale on any schedule, based on any metric." },
  { value: "adaptive", label: "Adaptive", hint: "Learns the load. Needs only a minimum and a maximum." },
];

/** The setting's own name, whose refusal is shown beside its field. */
const isAboutName = ({ code, path }: Finding) => code === "invalid" && path.join() === "name";

export function ConfigureTab() {
  const { draft, choices, isAdaptive, edit } = useEditor();
  const { enabled } = draft.resource.properties;
  const automatic = isAdaptive ? "adaptive" : "custom";

  function setMode(mode: string): void {
    const resource = withProperties(draft.resource, { enabled: mode !== "manual" });
    const retag = mode === "adaptive" ? withAdaptive : withoutAdaptive;
    const isRetagged = mode !== "manual" && mode !== automatic;
    const conditions = draft.conditions.map((condition) =>
      mode === "adaptive" ? withFallbackRules(condition, choices.advised) : condition,
    );
    edit({ conditions, resource: isRetagged ? { ...resource, tags: retag(resource.tags) } : resource });
  }

  return (
    <>
      <Card>
        <Choices
          label="Choose how to scale"
          options={MODES}
          value={enabled ? automatic : "manual"}
          onChange={setMode}
        />
        {enabled ? <SettingFacts /> : <ManualScale />}
      </Card>
      {enabled && <Conditions />}
    </>
  );
}

function ManualScale() {
  const namespace = useNamespace();
  const { choices, saved, units, edit } = useEditor();
  return (
    <div className="row ends">
      <SelectField
        label="Messaging units"
        options={choices.sizes.map((value) => ({ value, label: plural(value, "unit") }))}
        hint={
          saved
            ? "The autoscale setting is kept, switched off."
            : "A change applies at once, and drops no connection."
        }
        value={units}
        onChange={(next) => edit({ units: next === namespace.units ? undefined : next })}
      />
      {saved && <DeleteSetting />}
    </div>
  );
}

function DeleteSetting() {
  const { base } = useNamespace();
  const { discard } = useEditor();
  const dialog = (close: () => void) => (
    <Confirm
      title="Delete the autoscale setting?"
      confirmLabel="Delete"
      success="Deleted the setting."
      action={() => api.delete(`${base}/autoscale`)}
      onDone={discard}
      onClose={close}
    >
      Its conditions and notifications go. The units and the run history stay.
    </Confirm>
  );
  return (
    <DialogButton icon={TrashIcon} dialog={dialog}>
      Delete setting
    </DialogButton>
  );
}

function SettingFacts() {
  const { saved, draft, edit } = useEditor();
  const nameRefusal = refusalAt(useFindings().filter(isAboutName), "name");
  if (!saved) {
    return (
      <div className="halves">
        <TextField
          label="Autoscale setting name"
          value={draft.resource.name ?? ""}
          error={nameRefusal}
          onChange={(name) => edit({ resource: { ...draft.resource, name } })}
        />
      </div>
    );
  }
  const { resource, resourceGroup, enabled, run, nextProfile } = saved;
  const next =
    enabled && nextProfile
      ? `${nextProfile.name ?? "None"}, from ${formatTime(nextProfile.time)}`
      : undefined;
  return (
    <Facts
      className="facts narrow"
      facts={{
        Setting: `${resource.name}, in the resource group ${resourceGroup}`,
        "Last run": enabled && run ? inPageWords(run.sentence) : undefined,
        "Next condition": next,
      }}
    />
  );
}

function Conditions() {
  const { draft, choices, units, edit } = useEditor();
  const { conditions } = draft;
  const findings = useFindings().filter((finding) => !isAboutName(finding));

  function add(): void {
    const id = Math.max(...conditions.map((each) => each.id)) + 1;
    let number = conditions.filter((each) => !isDefault(each)).length + 1;
    while (conditions.some(({ name }) => name === `Condition ${number}`)) number++;
    const { capacity } = conditions[0] as Condition;
    const weekly = newWeekly(conditions, choices);
    const added = { id, name: `Condition ${number}`, capacity, rules: [], units: String(units), weekly };
    edit({ conditions: [...conditions, added] });
  }

  return (
    <>
      <Findings findings={findings.filter(({ conditionId }) => conditionId === undefined)} />
      {conditions.map((condition) => (
        <ConditionCard
          key={condition.id}
          condition={condition}
          findings={findings.filter(({ conditionId }) => conditionId === condition.id)}
        />
      ))}
      <Button className="add-condition" icon={PlusIcon} onClick={add}>
        Add a scale condition
      </Button>
      <WeekCalendar />
    </>
  );
}

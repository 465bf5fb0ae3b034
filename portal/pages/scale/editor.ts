/** The setting while it is edited. Every tab shows the same draft. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { createContext, useContext, useMemo } from "react";
import type { EditorView } from "../../../src/api/host/autoscale-editor.ts";
import type { AutoscaleView } from "../../../src/api/host/autoscale-routes.ts";
import type { CheckResult } from "../../../src/autoscale/check/check.ts";
import { isAdaptive } from "../../../src/autoscale/setting/adaptive-tag.ts";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { createStore } from "../../store.ts";
import { useSettled } from "../../ui/settled.ts";
import type { Condition, ResourceJson } from "./model/conditions.ts";
import { type Draft, isSame, toDraft, toResource, withProperties } from "./model/draft.ts";
import { zonesOf } from "./model/zones.ts";

interface Unsaved {
  readonly draft: Draft;
  /** What was saved when the editing began. */
  readonly origin: ResourceJson;
}

/** By namespace, and outside React, so that a look at another page loses nothing. */
const unsaved = createStore<Readonly<Record<string, Unsaved | undefined>>>({});

addEventListener("beforeunload", (event) => {
  if (Object.values(unsaved.get()).some(Boolean)) event.preventDefault();
});

/** As in Azure, a namespace without a setting starts from a default condition with no rules. */
function blankResource({ advised }: EditorView): ResourceJson {
  const profiles = advised.properties.profiles.map((profile) => ({ ...profile, rules: [] }));
  return withProperties(advised, { enabled: false, profiles });
}

export function useEditorState(choices: EditorView, saved: AutoscaleView | null) {
  const { base, units } = useNamespace();
  const zones = useMemo(() => zonesOf(choices), [choices]);
  const savedResource = saved?.resource ?? blankResource(choices);
  const pending = unsaved.useValue()[base];
  const origin = pending?.origin ?? savedResource;
  const draft = pending?.draft ?? toDraft(savedResource, zones.offsetOf);
  const resource = toResource(draft, zones.offsetOf);
  const keep = (next: Unsaved | undefined) => unsaved.set({ ...unsaved.get(), [base]: next });

  function edit(changes: Partial<Draft>): void {
    const next = { ...draft, ...changes };
    const isAsSaved = isSame(next, toDraft(origin, zones.offsetOf));
    keep(isAsSaved ? undefined : { origin, draft: next });
  }

  return {
    choices,
    zones,
    saved,
    draft,
    resource,
    edit,
    isAdaptive: isAdaptive(resource.tags),
    isDirty: pending !== undefined,
    isSettingChanged: !isSame(resource, savedResource),
    isChangedElsewhere: !isSame(origin, savedResource),
    /** The units that manual scale would leave. */
    units: draft.units ?? units ?? 1,
    discard: () => keep(undefined),
    editProperties: (changes: Partial<ResourceJson["properties"]>) =>
      edit({ resource: withProperties(draft.resource, changes) }),
    editCondition: (id: number, changes: Partial<Condition>) =>
      edit({ conditions: draft.conditions.map((each) => (each.id === id ? { ...each, ...changes } : each)) }),
  };
}

export const EditorContext = createContext<ReturnType<typeof useEditorState> | undefined>(undefined);

export function useEditor() {
  const editor = useContext(EditorContext);
  if (!editor) throw new Error("This must be inside the Scale page.");
  return editor;
}

export function checkResource(base: string, resource: ResourceJson, signal?: AbortSignal) {
  return api.post<CheckResult>(`${base}/autoscale/check`, resource, signal);
}

/** The server's findings on the draft, with the profiles that their paths point into. */
export function useCheck() {
  const { base } = useNamespace();
  const text = useSettled(JSON.stringify(useEditor().resource));
  return useQuery({
    queryKey: [base, "check", text],
    async queryFn({ signal }) {
      const resource: ResourceJson = JSON.parse(text);
      return { ...(await checkResource(base, resource, signal)), profiles: resource.properties.profiles };
    },
    placeholderData: keepPreviousData,
    staleTime: 60_000,
    gcTime: 0,
  });
}

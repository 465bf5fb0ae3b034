import type { AutoscaleView } from "../../../src/api/host/autoscale-routes.ts";
import { displayName } from "../../../src/autoscale/setting/companion-name.ts";
import { api } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { queryClient, useAction } from "../../api/queries.ts";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/states.tsx";
import { toast } from "../../ui/toast.tsx";
import { useEditor } from "./editor.ts";
import { conditionOf } from "./model/conditions.ts";

export function SaveBar() {
  return useEditor().isDirty && <UnsavedChanges />;
}

function UnsavedChanges() {
  const { base } = useNamespace();
  const { draft, resource, saved, isSettingChanged, isChangedElsewhere, discard } = useEditor();
  const { enabled, profiles } = resource.properties;

  async function send() {
    // The setting goes first: if it is refused, nothing has changed.
    const isWanted = isSettingChanged && (enabled || saved !== null);
    const reply = isWanted ? await api.put<AutoscaleView>(`${base}/autoscale`, resource) : undefined;
    if (!enabled && draft.units !== undefined) await api.patch(base, { units: draft.units });
    await queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[1] === "setting" });
    return reply?.warnings ?? [];
  }

  const save = useAction(send, {
    success: "Saved.",
    onError() {},
    onDone(warnings) {
      discard();
      for (const warning of warnings) toast(warning, "warning");
    },
  });

  /** A profile's index means nothing here, where companions are hidden. */
  function refusal({ message, path }: NonNullable<typeof save.error>): string {
    const profile = path[1] === "profiles" ? profiles[Number(path[2])] : undefined;
    const condition = profile && conditionOf(profile, draft.conditions);
    const reason = message.replace(/^properties\S*: /, "");
    return condition ? `${displayName(condition)}: ${reason}` : reason;
  }

  return (
    <section className="save-bar" aria-label="Unsaved changes">
      {isChangedElsewhere && !save.isPending && (
        <Notice tone="warning">
          The setting was changed elsewhere while you edited. Saving replaces that change.
        </Notice>
      )}
      {save.error && <Notice tone="danger">Not saved. {refusal(save.error)}</Notice>}
      <div className="row">
        <strong>Unsaved changes</strong>
        <Button className="push" onClick={discard}>
          Discard
        </Button>
        <Button variant="primary" isBusy={save.isPending} onClick={() => save.mutate()}>
          Save
        </Button>
      </div>
    </section>
  );
}

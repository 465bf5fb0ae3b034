import type { NodeView, PlacementView } from "../../../src/api/host/cluster-view.ts";
import { api, path } from "../../api/client.ts";
import { useAction } from "../../api/queries.ts";
import { plural } from "../../format.ts";
import { Button } from "../../ui/button.tsx";
import { Confirm, FormDialog } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { SelectField } from "../../ui/fields.tsx";
import { useForm } from "../../ui/form.tsx";

/** Both buttons stay mounted, so that the dialog outlasts the change of state that it brings about. */
export function DrainButton({ node: { id, name, state, namespaces } }: { node: NodeView }) {
  const address = path`/cluster/nodes/${id}/drain`;
  const undrain = useAction(() => api.delete(address), { success: `${name} takes namespaces again.` });
  const isDraining = state === "draining" || state === "drained";
  return (
    <span className="row">
      {isDraining && (
        <Button aria-label={`Undrain ${name}`} isBusy={undrain.isPending} onClick={() => undrain.mutate()}>
          Undrain
        </Button>
      )}
      <DialogButton
        aria-label={`Drain ${name}`}
        disabled={state !== "up"}
        dialog={(close) => (
          <Confirm
            title={`Drain ${name}`}
            confirmLabel="Drain"
            action={() => api.put(address, {})}
            success={`${name} serves no namespace, and can be stopped.`}
            onClose={close}
          >
            It hands {plural(namespaces.length, "namespace")} to the other nodes. Their clients connect again,
            and locked messages become available. It takes no more until it is restarted or undrained.
          </Confirm>
        )}
      >
        Drain
      </DialogButton>
    </span>
  );
}

interface MoveProps {
  readonly namespace: PlacementView;
  readonly nodes: readonly NodeView[];
}

export function MoveButton({ namespace, nodes }: MoveProps) {
  const others = nodes.filter(({ name, state }) => state === "up" && name !== namespace.node);
  return (
    <DialogButton
      aria-label={`Move ${namespace.name}`}
      disabled={others.length === 0}
      dialog={(close) => <MoveDialog namespace={namespace} nodes={others} onClose={close} />}
    >
      Move
    </DialogButton>
  );
}

function MoveDialog({ namespace: { name }, nodes, onClose }: MoveProps & { onClose(): void }) {
  const form = useForm(
    { node: nodes[0]?.id ?? "" },
    ({ node }) => api.post("/cluster/moves", { namespace: name, node }),
    { success: `${name} has moved.`, onDone: onClose },
  );
  return (
    <FormDialog title={`Move ${name}`} form={form} submitLabel="Move" onClose={onClose}>
      <SelectField
        {...form.field("node")}
        label="Node"
        hint="Its clients connect again, and locked messages become available."
        options={nodes.map(({ id, name }) => ({ value: id, label: name }))}
      />
    </FormDialog>
  );
}

/** Deleting and resubmitting. Each asks first. */

import { ReplyIcon, TrashIcon } from "@primer/octicons-react";
import { api, path } from "../../api/client.ts";
import { useNamespace } from "../../api/namespace.ts";
import { plural } from "../../format.ts";
import { Confirm } from "../../ui/dialog.tsx";
import { DialogButton } from "../../ui/dialog-button.tsx";
import { type Entity, entityAddress } from "../entities/entity.ts";

export type Subqueue = "main" | "deadLetter" | "transferDeadLetter";

export interface Source {
  readonly entity: Entity;
  readonly subqueue: Subqueue;
}

const SUFFIXES = {
  main: "",
  deadLetter: "/$DeadLetterQueue",
  transferDeadLetter: "/$Transfer/$DeadLetterQueue",
};

export function useSourcePaths({ entity, subqueue }: Source) {
  const { base } = useNamespace();
  const address = entityAddress(entity) + SUFFIXES[subqueue];
  return { inspect: base + path`/inspect/${address}`, messages: base + path`/messages/${address}` };
}

interface Props {
  readonly source: Source;
  /** Left out, all of the queue is meant. */
  readonly choice?: { readonly sequenceNumbers: readonly string[] } | { readonly reason: string };
  readonly count: number;
  /** Makes the button an icon with this name. */
  readonly label?: string;
  onDone?(): void;
}

function outcome(verb: string, done: number, wanted: number): string {
  return `${verb} ${plural(done, "message")}.${done < wanted ? " The rest are locked, deferred or gone." : ""}`;
}

export function DeleteButton({ source, choice, count, label, onDone }: Props) {
  const paths = useSourcePaths(source);
  const verb = choice ? "Delete" : "Purge";
  const isMainPurge = !choice && source.subqueue === "main";
  async function remove(): Promise<number> {
    if (choice) return (await api.post<{ deleted: number }>(`${paths.inspect}/delete`, choice)).deleted;
    return (await api.post<{ purged: number }>(`${paths.messages}/purge`)).purged;
  }
  const dialog = (close: () => void) => (
    <Confirm
      title={`${verb} ${plural(count, source.subqueue === "main" ? "message" : "dead letter")}?`}
      confirmLabel={verb}
      nameToType={choice ? undefined : source.entity.name}
      action={remove}
      success={(done) => outcome("Deleted", done, count)}
      onDone={onDone}
      onClose={close}
    >
      This cannot be undone.{" "}
      {isMainPurge
        ? "Locked, deferred and scheduled messages stay."
        : "A message that a receiver has locked stays."}
    </Confirm>
  );
  return (
    <DialogButton icon={TrashIcon} label={label} disabled={count === 0} dialog={dialog}>
      {!label && verb}
    </DialogButton>
  );
}

export function ResubmitButton({ source, choice, count, label, onDone }: Props) {
  const paths = useSourcePaths(source);
  if (source.subqueue !== "deadLetter") return null;
  const dialog = (close: () => void) => (
    <Confirm
      title={`Resubmit ${plural(count, "dead letter")}?`}
      confirmLabel="Resubmit"
      isDestructive={false}
      action={() =>
        api.post<{ resubmitted: number }>(`${choice ? paths.inspect : paths.messages}/resubmit`, choice)
      }
      success={({ resubmitted }) => outcome("Resubmitted", resubmitted, count)}
      onDone={onDone}
      onClose={close}
    >
      Each goes back into {source.entity.name} alone, as a new message, and leaves the dead letters in the
      same step.
    </Confirm>
  );
  return (
    <DialogButton icon={ReplyIcon} label={label} disabled={count === 0} dialog={dialog}>
      {!label && (choice ? "Resubmit" : "Resubmit all")}
    </DialogButton>
  );
}

import { Badge } from "../../ui/states.tsx";
import type { Entity } from "./entity.ts";

export const STATUS_NAMES = {
  Active: "Active",
  Disabled: "Disabled",
  SendDisabled: "Send disabled",
  ReceiveDisabled: "Receive disabled",
};

/** Only what sets an entity apart from a plain one. */
export function EntityBadges({ entity }: { entity: Entity }) {
  return (
    <>
      {entity.status !== "Active" && <Badge tone="warning">{STATUS_NAMES[entity.status]}</Badge>}
      {entity.kind !== "topic" && entity.requiresSession && <Badge>Sessions</Badge>}
      {entity.kind !== "topic" && entity.forwardTo && <Badge>Forwards to {entity.forwardTo}</Badge>}
      {entity.kind !== "subscription" && entity.requiresDuplicateDetection && <Badge>Drops duplicates</Badge>}
      {entity.kind !== "subscription" && entity.enablePartitioning && <Badge>Partitioned</Badge>}
    </>
  );
}

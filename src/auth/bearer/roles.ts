/** Azure's three data roles, and what a token that holds them may do. */

import type { Right } from "../../resources/descriptions.ts";
import { pathKey } from "../../resources/paths.ts";
import type { Grant } from "../authenticator.ts";
import { belongsTo, includesRight } from "../scope.ts";

export const ROLES = ["Owner", "Sender", "Receiver"] as const;
export type Role = (typeof ROLES)[number];

const RIGHTS: Record<Role, readonly Right[]> = { Owner: ["Manage"], Sender: ["Send"], Receiver: ["Listen"] };

// The separators are free because the value of an Entra app role cannot hold spaces.
const ASSIGNMENT = /^azure[ ._-]?service[ ._-]?bus[ ._-]?data[ ._-]?(\w+)(?:@([^/]+)(?:\/(.+))?)?$/i;

export interface RoleAssignment {
  readonly role: Role;
  /** Left out by a role name that stands alone. */
  readonly namespace?: string;
  /** Empty for the whole namespace. */
  readonly entity: string;
}

export function findRole(name: string): Role | undefined {
  return ROLES.find((role) => role.toLowerCase() === name.toLowerCase());
}

/** Such as `Azure Service Bus Data Sender@sales/orders`. */
export function formatAssignment(role: Role, namespace: string, entity: string): string {
  const scope = entity === "" ? namespace : `${namespace}/${entity}`;
  return `Azure Service Bus Data ${role}@${scope}`;
}

/** Reads a `roles` claim, skipping the roles of other applications. Names come out in lower case. */
export function parseAssignments(claim: unknown): RoleAssignment[] {
  const texts = [claim].flat().filter((value) => typeof value === "string");
  return texts.flatMap((text) => {
    const [, roleName = "", namespace, entity = ""] = ASSIGNMENT.exec(pathKey(text)) ?? [];
    const role = findRole(roleName);
    return role ? [{ role, namespace, entity }] : [];
  });
}

export function roleGrant(
  assignments: readonly RoleAssignment[],
  expiresAtMs: number,
  isInForce: () => boolean,
): Grant {
  return {
    expiresAtMs,
    allows(path, right) {
      const wanted = pathKey(path);
      const permits = ({ role, entity }: RoleAssignment) =>
        includesRight(RIGHTS[role], right) && belongsTo(entity, wanted);
      return assignments.some(permits) && isInForce();
    },
  };
}

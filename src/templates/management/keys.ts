/** Resource Manager's part of the host's keyspace. */

import { createHash } from "node:crypto";

export const GROUPS = "arm/group/";
export const EVENTS = "arm/event/";

/** A deployment is stored in parts, so that a list reads no template. */
export const DEPLOYMENT_PARTS = ["heading", "record", "template"] as const;
type Part = (typeof DEPLOYMENT_PARTS)[number];

/** Names ignore case and may be in any script, while a key has one byte a character. */
const digest = (name: string) => createHash("sha256").update(name.toLowerCase()).digest("hex");

export const groupKey = (name: string) => GROUPS + digest(name);
export const deploymentPrefix = (part: Part, group: string) => `arm/${part}/${digest(group)}/`;
export const deploymentKey = (part: Part, group: string, name: string) =>
  deploymentPrefix(part, group) + digest(name);

/** What Resource Manager knows of a namespace, beyond what messaging needs. */

import { resourceErrors } from "../errors/resources.ts";
import { type Fields, readText } from "./fields.ts";
import type { NetworkRules } from "./network.ts";

export const DEFAULT_RESOURCE_GROUP = "busway";
export const DEFAULT_LOCATION = "local";
export const DEFAULT_SUBSCRIPTION_ID = "00000000-0000-0000-0000-000000000000";

export interface Placement {
  /** Left out, it is `DEFAULT_RESOURCE_GROUP`. */
  readonly resourceGroup?: string;
  /** Only a label. Left out, it is `DEFAULT_LOCATION`. */
  readonly location?: string;
  readonly network?: NetworkRules;
  /** Properties that have no effect here, kept to be read back. */
  readonly azureProperties?: Readonly<Record<string, unknown>>;
}

export const PLACEMENT_KEYS = ["resourceGroup", "location", "network", "azureProperties"] as const;

export function readGroupName(value: unknown): string {
  const name = readText("resourceGroup", value);
  if (/^[\p{L}\p{N}_().-]{1,90}$/u.test(name) && !name.endsWith(".")) return name;
  const rule =
    "have up to 90 letters, digits, hyphens, underscores, brackets and dots, and not end with a dot";
  throw resourceErrors.invalidName("resourceGroup", name, rule);
}

/** `network` and `azureProperties` are not taken from users: only the readers of resources make them. */
export function readPlacement(fields: Fields<keyof Placement>): Placement {
  const { network, azureProperties } = fields as Placement;
  const location = readText("location", fields.location ?? DEFAULT_LOCATION);
  return {
    ...(fields.resourceGroup !== undefined && { resourceGroup: readGroupName(fields.resourceGroup) }),
    ...(location !== DEFAULT_LOCATION && { location }),
    ...(network && { network }),
    ...(azureProperties && { azureProperties }),
  };
}

export const groupOf = ({ resourceGroup }: Placement) => resourceGroup ?? DEFAULT_RESOURCE_GROUP;
export const locationOf = ({ location }: Placement) => location ?? DEFAULT_LOCATION;

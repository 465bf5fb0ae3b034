/** The pages in the side bar. Each loads when it is first opened, and owns every address below its path. */

import { type Icon, PulseIcon } from "@primer/octicons-react";
import { type ComponentType, lazy } from "react";

export interface Section {
  readonly path: string;
  readonly label: string;
  readonly icon: Icon;
  readonly page: ComponentType;
}

function section(
  path: string,
  label: string,
  icon: Icon,
  load: () => Promise<{ default: ComponentType }>,
): Section {
  return { path, label, icon, page: lazy(load) };
}

export const HOST_SECTIONS: readonly Section[] = [];

export const NAMESPACE_SECTIONS: readonly Section[] = [
  section("", "Overview", PulseIcon, () => import("../pages/namespaces/overview-page.tsx")),
];

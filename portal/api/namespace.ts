import { createContext, useContext } from "react";
import type { NamespaceView } from "../../src/api/host/namespace-view.ts";
import { path } from "./client.ts";

export const NamespaceContext = createContext<NamespaceView | undefined>(undefined);

export function namespacePath(name: string): string {
  return path`/namespaces/${name}`;
}

/** The namespace of the page. `base` is its path both in the host API and in the portal. */
export function useNamespace(): NamespaceView & { readonly base: string } {
  const namespace = useContext(NamespaceContext);
  if (!namespace) throw new Error("This page must be inside a namespace.");
  return { ...namespace, base: namespacePath(namespace.name) };
}

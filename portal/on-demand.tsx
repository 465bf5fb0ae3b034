import { type ComponentType, type ReactNode, useEffect } from "react";
import { createStore } from "./store.ts";
import { Loading } from "./ui/states.tsx";

export type OnDemand<Props> = ((props: Props) => ReactNode) & { preload(): void };

/** Like React's `lazy`, but that keeps its fallback up for 300 ms, and these scripts come in a few. */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  fallback: ReactNode = <Loading />,
): OnDemand<Props> {
  const loaded = createStore<{ default?: ComponentType<Props>; error?: unknown }>({});
  function preload(): void {
    if (!loaded.get().default) load().then(loaded.set, (error) => loaded.set({ error }));
  }
  // biome-ignore lint/correctness/noComponentHookFactories: like `lazy`, this is called once, at the top of a module.
  function Loader(props: Props) {
    const { default: Component, error } = loaded.useValue();
    useEffect(preload, []);
    if (error) throw error;
    return Component ? <Component {...props} /> : fallback;
  }
  return Object.assign(Loader, { preload });
}

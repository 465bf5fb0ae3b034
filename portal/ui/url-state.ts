import { useSearchParams } from "wouter";

/** State that lives in the address's query, so that a view can be linked to. Defaults are left out of it. */
export function useUrlState<State extends Record<string, string>>(defaults: State) {
  const [search, setSearch] = useSearchParams();
  const entries = Object.entries(defaults).map(([name, value]) => [name, search.get(name) ?? value]);

  function set(changes: Partial<State>, { isNewEntry = false } = {}): void {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined || value === defaults[name]) next.delete(name);
      else next.set(name, value);
    }
    setSearch(next, { replace: !isNewEntry });
  }

  return [Object.fromEntries(entries) as State, set] as const;
}

import { useUrlState } from "./url-state.ts";

const PAGE_SIZE = 50;

/** A list that the browser holds whole, searched by name and paged. It gives the props of its `Search` and `Pager`. */
export function useNamedList<Item extends { readonly name: string }>(items: readonly Item[] = []) {
  const [view, setView] = useUrlState({ search: "", skip: "0" });
  const wanted = view.search.trim().toLowerCase();
  const found = items.filter(({ name }) => name.toLowerCase().includes(wanted));
  const skip = Number(view.skip) || 0;
  return {
    shown: found.slice(skip, skip + PAGE_SIZE),
    search: { value: view.search, onChange: (search: string) => setView({ search, skip: "0" }) },
    pager: {
      skip,
      pageSize: PAGE_SIZE,
      total: found.length,
      onChange: (to: number) => setView({ skip: String(to) }),
    },
  };
}

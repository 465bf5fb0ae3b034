import type { SummaryView } from "../../../src/api/host/search-routes.ts";
import { useGet } from "../../api/queries.ts";

/** The live counts of these namespaces, by name. A page does without them while they are missing. */
export function useSummaries(names: readonly string[]): ReadonlyMap<string, SummaryView> {
  const { data = [] } = useGet<SummaryView[]>("/summaries", {
    query: { name: names },
    live: true,
    keepsPrevious: true,
    enabled: names.length > 0,
  });
  return new Map(data.map((summary) => [summary.name, summary]));
}

export function useSummary(name: string): SummaryView | undefined {
  return useSummaries([name]).get(name);
}

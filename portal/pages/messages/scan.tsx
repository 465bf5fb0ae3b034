import { useInfiniteQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { api, type Query, withQuery } from "../../api/client.ts";
import { LIVE_MS } from "../../api/queries.ts";
import { formatNumber } from "../../format.ts";
import { Button } from "../../ui/button.tsx";

interface Stretch {
  readonly examined: number;
  readonly next: number | null;
}

interface Options<Page> {
  /** What to add to the next request, or undefined once enough has been found. */
  onwards(pages: readonly Page[]): Query | undefined;
  /** Whether reading it again every few seconds is cheap and calm enough. */
  isLive(pages: readonly Page[]): boolean;
}

/** The server reads a long queue a stretch at a time. This asks on, shows what it has, and can be stopped. */
export function useScan<Page extends Stretch>(
  address: string,
  query: Query,
  { onwards, isLive }: Options<Page>,
) {
  const target = withQuery(address, query);
  const [stoppedTarget, setStoppedTarget] = useState<string>();
  const scan = useInfiniteQuery({
    queryKey: ["scan", target],
    initialPageParam: {} as Query,
    queryFn: ({ pageParam, signal }) => api.get<Page>(withQuery(address, { ...query, ...pageParam }), signal),
    getNextPageParam({ next }, pages): Query | undefined {
      const more = onwards(pages);
      return next === null || !more ? undefined : { ...more, from: next };
    },
    refetchInterval: ({ state }) => state.data?.pages.length === 1 && isLive(state.data.pages) && LIVE_MS,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });
  const isScanning = scan.hasNextPage && !scan.isError && stoppedTarget !== target;
  const { isFetching, fetchNextPage, data } = scan;
  useEffect(() => {
    if (data && isScanning && !isFetching) void fetchNextPage();
  }, [data, isScanning, isFetching, fetchNextPage]);

  const pages = data?.pages ?? [];
  return {
    query: scan,
    pages,
    isScanning,
    examined: pages.reduce((sum, { examined }) => sum + examined, 0),
    next: pages.at(-1)?.next ?? null,
    stop: () => setStoppedTarget(target),
  };
}

export function ScanProgress({ verb, scan }: { verb: string; scan: { examined: number; stop(): void } }) {
  return (
    <>
      <span className="muted">
        {verb}: {formatNumber(scan.examined)} so far
      </span>
      <Button onClick={scan.stop}>Stop</Button>
    </>
  );
}

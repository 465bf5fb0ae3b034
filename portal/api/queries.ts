import { keepPreviousData, QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import { toast } from "../ui/toast.tsx";
import { type ApiError, api, type Query, withQuery } from "./client.ts";
import { session } from "./session.ts";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: ApiError;
  }
}

/** Only what is on screen is asked for again, and nothing while the tab is hidden. */
export const LIVE_MS = 3000;

// The server is often on this machine, so it answers whether or not the browser thinks it is online.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
});

session.subscribe(() => {
  if (session.get().isRefused) queryClient.clear();
  else void queryClient.resetQueries();
});

interface GetOptions {
  readonly query?: Query;
  /** Asks again every few seconds, or at this many milliseconds. */
  readonly live?: boolean | number;
  readonly enabled?: boolean;
  /** Shows the last answer until the next has come: for searches and pages. */
  readonly keepsPrevious?: boolean;
}

export function useGet<Result>(address: string, { query, live, enabled, keepsPrevious }: GetOptions = {}) {
  const target = withQuery(address, query);
  return useQuery({
    queryKey: [target],
    queryFn: ({ signal }) => api.get<Result>(target, signal),
    refetchInterval: live === true ? LIVE_MS : live,
    placeholderData: keepsPrevious ? keepPreviousData : undefined,
    enabled,
  });
}

export interface ActionOptions<Result, Input> {
  /** What to tell the user when it has worked. */
  readonly success?: string | ((result: Result) => string);
  onDone?(result: Result, input: Input): void;
  /** By default a refusal is shown as a toast. */
  onError?(error: ApiError): void;
}

/** A change. Afterwards everything on screen is read again. */
export function useAction<Result, Input = void>(
  run: (input: Input) => Promise<Result>,
  { success, onDone, onError = (error) => toast(error.message, "danger") }: ActionOptions<Result, Input> = {},
) {
  return useMutation({
    mutationFn: async (input: Input) => run(input),
    onError,
    onSuccess(result, input) {
      if (success) toast(typeof success === "string" ? success : success(result));
      onDone?.(result, input);
      // After the render, so that a page which was just left does not ask for what was just deleted.
      setTimeout(() => queryClient.invalidateQueries());
    },
  });
}

/** Later signals are heard too, and change nothing: under npm one Ctrl-C comes twice. */
export function nextStopSignal(): Promise<unknown> {
  return new Promise((resolve) => process.on("SIGINT", resolve).on("SIGTERM", resolve));
}

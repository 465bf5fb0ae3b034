import { ServiceBusClient } from "@azure/service-bus";
import { onTestFinished } from "vitest";
import { type StartOptions, startBusway } from "../../src/index.ts";

/** A client with retries off, so that every refusal shows. It is closed when the test finishes. */
export function useClient(connectionString: string, options = {}) {
  const client = new ServiceBusClient(connectionString, { retryOptions: { maxRetries: 0 }, ...options });
  onTestFinished(() => client.close());
  return client;
}

/** An in-memory Busway with a manual clock, for the length of the calling test. */
export async function useBusway(options: StartOptions = {}) {
  const bus = await startBusway({ clock: "manual", ...options });
  // These hooks run in reverse, so the clients close first.
  onTestFinished(() => bus.close());
  const { connectionString, clock } = bus;
  const newClient = (clientOptions = {}) => useClient(connectionString, clientOptions);
  return { bus, connectionString, client: newClient(), newClient, clock };
}

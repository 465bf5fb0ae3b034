import { expect } from "vitest";
import { useServer } from "../amqp/raw-client.ts";
import { hostApi } from "../host/support.ts";
import { useClient } from "../support/busway.ts";
import { commandFor } from "../support/command.ts";

/** A server with both clocks manual, and the ways to set and see its default namespace's quotas. */
export async function useQuotas(options = {}) {
  const warnings = [];
  const log = {
    info() {},
    warn: (_, text) => warnings.push(text),
    error: ({ err }) => expect.soft(err).toBeUndefined(),
  };
  const server = await useServer({ log, ...options });
  const { addresses, defaultNamespace, adminToken, sharedPorts } = server.host;
  const connectionString = addresses.connectionStringOf(defaultNamespace);
  const call = hostApi({ port: sharedPorts[0], adminToken: adminToken.current });
  const api = (method, path, body?) => call(method, `/namespaces/busway${path}`, body);
  const must = async (method, path, body?) => {
    const reply = await api(method, path, body);
    expect(reply.body.error).toBeUndefined();
    return reply.body;
  };
  return {
    ...server,
    warnings,
    connectionString,
    call,
    api,
    must,
    /** The text of a refusal by the host API. */
    refused: async (method, path, body?) => (await api(method, path, body)).body.error?.message,
    set: (name, limit) => must("PATCH", `/quotas/${name}`, { limit }),
    quota: (name) => must("GET", `/quotas/${name}`),
    newClient: (clientOptions = {}) => useClient(connectionString, clientOptions),
    command: commandFor({ url: addresses.urlOf(defaultNamespace), adminToken: adminToken.current }),
  };
}

export const failureOf = (promise) =>
  promise.then(
    () => expect.unreachable("It was not refused."),
    (error) => error,
  );

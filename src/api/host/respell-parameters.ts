import type { FastifyInstance } from "fastify";
import { type HostAccess, namespaceIn } from "./request.ts";

const PATH_PARAMETERS = ["address", "path", "topic", "name"];

/** So that every route of a namespace takes an entity's name as its clients may write it. */
export function respellParameters(app: FastifyInstance, host: HostAccess): void {
  app.addHook("preValidation", async (request) => {
    const parameters = request.params as Record<string, string | undefined>;
    for (const name of PATH_PARAMETERS)
      parameters[name] &&= namespaceIn(request, host).respell(parameters[name]);
  });
}

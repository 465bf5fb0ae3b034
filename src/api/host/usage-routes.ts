/** A namespace's usage, and the prices at which it is billed. */

import type { FastifyInstance } from "fastify";
import { reportUsage } from "../../capacity/usage/report.ts";
import { usageCsv } from "../../capacity/usage/usage-csv.ts";
import { readChoice, readText, Shape } from "../../resources/fields.ts";
import { priceTags, readPrices } from "../../resources/prices.ts";
import { withTags } from "../../resources/tags.ts";
import { readRepeated } from "./metric-query.ts";
import { bodyOf, type HostAccess, namespaceIn } from "./request.ts";

const USAGE = new Shape("the query", ["month", "price", "format"]);

export function usageRoutes(app: FastifyInstance, host: HostAccess): void {
  app.get("/usage", async (request, reply) => {
    const { month = "this", price, format = "json" } = USAGE.read(request.query);
    const isCsv = readChoice("format", format, ["json", "csv"]) === "csv";
    const prices = Object.fromEntries(readRepeated("price", price).map(readPair));
    const report = await reportUsage(namespaceIn(request, host), { month: readText("month", month), prices });
    return isCsv ? reply.type("text/csv; charset=utf-8").send(usageCsv([report])) : report;
  });

  app.patch("/usage/prices", async (request) => {
    const changes = priceTags(bodyOf(request));
    const { description } = await host.namespaces.update(namespaceIn(request, host).description.name, {
      revise: (former) => ({ ...former, tags: withTags(former.tags, changes) }),
    });
    return readPrices(description.tags);
  });
}

function readPair(text: string): [string, string] {
  const [name = "", ...value] = text.split("=");
  return [name, value.join("=")];
}

import type { FastifyInstance } from "fastify";
import type { TuningView } from "../../autoscale/tune/view.ts";
import { autoscaleErrors } from "../../errors/autoscale.ts";
import { tuningErrors } from "../../errors/tuning.ts";
import { Shape } from "../../resources/fields.ts";
import { DAY_MS } from "../../time/units.ts";
import type { ManagedNamespace } from "./contract.ts";
import { bodyOf, type HostAccess, namespaceIn } from "./request.ts";

const TUNING = new Shape("a tuning", [
  "resource",
  "minimum",
  "maximum",
  "budget",
  "maxOverload",
  "timeZone",
  "price",
]);
const HISTORY_MS = 30 * DAY_MS;

export function tuningRoutes(app: FastifyInstance, host: HostAccess): void {
  app.get("/autoscale/forecast", (request) => namespaceIn(request, host).autoscale.forecast());

  // One at a time, since each takes a core.
  let running: AbortController | undefined;

  app.post("/autoscale/tune", async (request, reply) => {
    const namespace = namespaceIn(request, host);
    const body = bodyOf(request);
    if (running) throw tuningErrors.isBusy();
    const own = new AbortController();
    running = own;
    reply.raw.once("close", () => own.abort());
    try {
      return await tuneOwnHistory(namespace, body, own.signal);
    } finally {
      running = undefined;
    }
  });
}

async function tuneOwnHistory(
  namespace: ManagedNamespace,
  body: object,
  signal: AbortSignal,
): Promise<TuningView> {
  const { description, metrics, autoscale } = namespace;
  const { resource, price, ...given } = TUNING.read(body);
  const { readPrices } = await import("../../resources/prices.ts");
  const { readTuneOptions } = await import("../../autoscale/tune/read-options.ts");
  const { unitHour } = readPrices(description.tags, price === undefined ? {} : { unitHour: price });
  const options = readTuneOptions(given, unitHour);

  const { readSettingResource } = await import("../../autoscale/setting/read-setting.ts");
  const { namespaceUri } = await import("../../autoscale/setting/resource-uri.ts");
  const chosen = resource === undefined ? autoscale.saved : readSettingResource(resource);
  if (!chosen) throw autoscaleErrors.noSetting(description.name);
  const present = { ...chosen, setting: { targetResourceUri: namespaceUri(description), ...chosen.setting } };

  const { readHistory } = await import("../../autoscale/loads/history.ts");
  const { historyOf } = await import("../../autoscale/live/own-history.ts");
  const { load, notes } = await readHistory(description.name, historyOf(metrics, HISTORY_MS), [
    present.setting,
  ]);

  const { tuneApart } = await import("../../autoscale/tune/tune-apart.ts");
  const { viewTuning } = await import("../../autoscale/tune/view.ts");
  const tuning = await tuneApart({ present, load, options, nowMs: metrics.clock.now() }, signal);
  return viewTuning(tuning, unitHour, notes);
}

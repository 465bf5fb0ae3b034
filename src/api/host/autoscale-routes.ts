import type { FastifyInstance, FastifyRequest } from "fastify";
import type { HistoryQuery, Run } from "../../autoscale/contract.ts";
import { writeSettingResource } from "../../autoscale/setting/write-setting.ts";
import { autoscaleErrors } from "../../errors/autoscale.ts";
import { ResourceError } from "../../errors/resources.ts";
import { readBetween, readBoolean, readChoice, readText, Shape } from "../../resources/fields.ts";
import type { ManagedNamespace } from "./contract.ts";
import { readTime } from "./metric-query.ts";
import { bodyOf, type HostAccess, namespaceIn } from "./request.ts";
import { PAGE_SIZE_MAX } from "./terms.ts";

const CHANGES = new Shape("a setting's changes", ["enabled"]);
const HISTORY = new Shape("the query", ["since", "until", "outcome", "before", "top"]);
const EXPLANATION = new Shape("the query", ["at"]);
const OUTCOMES: readonly Run["outcome"][] = ["scaled", "failed", "stayed", "changed", "undelivered"];

export type AutoscaleView = Awaited<ReturnType<typeof viewAutoscale>>;

export function autoscaleRoutes(app: FastifyInstance, host: HostAccess): void {
  /** A template makes a namespace of its own, and whoever deployed it may not know to name it. */
  async function noSetting({ description }: ManagedNamespace) {
    const names = host.namespaces.list().map((other) => other.description.name);
    const settings = await Promise.all(names.map((name) => host.namespaces.settingOf(name)));
    const scaled = names.filter((_, index) => settings[index]);
    return autoscaleErrors.noSetting(description.name, scaled);
  }

  app.get("/autoscale", async (request) => {
    const namespace = namespaceIn(request, host);
    if (!namespace.autoscale.saved) throw await noSetting(namespace);
    return viewAutoscale(namespace);
  });

  app.put("/autoscale", async (request) => {
    const namespace = namespaceIn(request, host);
    const { readSettingResource } = await import("../../autoscale/setting/read-setting.ts");
    const put = async () => namespace.autoscale.put(readSettingResource(bodyOf(request)));
    const warnings = await put().catch((error) => {
      throw error instanceof ResourceError ? error.withPathInMessage() : error;
    });
    return viewAutoscale(namespace, warnings);
  });

  app.put("/autoscale/advised", async (request) => {
    const namespace = namespaceIn(request, host);
    const { autoscale, description } = namespace;
    const { advisedResource } = await import("../../autoscale/setting/advised.ts");
    return viewAutoscale(
      namespace,
      await autoscale.put(advisedResource(bodyOf(request), description, autoscale.saved)),
    );
  });

  app.get("/autoscale/editor", async (request) => {
    const namespace = namespaceIn(request, host);
    return (await import("./autoscale-editor.ts")).viewEditor(namespace);
  });

  app.post("/autoscale/check", async (request) => {
    const { description, metrics } = namespaceIn(request, host);
    const { checkDraft } = await import("../../autoscale/check/check.ts");
    return checkDraft(bodyOf(request), { nowMs: metrics.clock.now(), namespace: description });
  });

  app.patch("/autoscale", async (request) => {
    const namespace = namespaceIn(request, host);
    const enabled = CHANGES.required(CHANGES.read(bodyOf(request)), "enabled");
    await namespace.autoscale.setEnabled(readBoolean("enabled", enabled));
    return viewAutoscale(namespace);
  });

  app.delete("/autoscale", async (request) => {
    const { autoscale } = namespaceIn(request, host);
    const deleted = autoscale.saved?.name;
    await autoscale.delete();
    return { deleted };
  });

  app.get("/autoscale/history", async (request) => {
    const { autoscale, metrics } = namespaceIn(request, host);
    return autoscale.history(historyQueryOf(request, metrics.clock.now()));
  });

  app.get("/autoscale/explanation", async (request) => {
    const namespace = namespaceIn(request, host);
    const { autoscale, metrics } = namespace;
    const { at } = EXPLANATION.read(request.query);
    const explanation = await autoscale.explain(
      at === undefined ? undefined : readTime("at", at, metrics.clock.now()),
    );
    if (!explanation.run && !autoscale.saved) throw await noSetting(namespace);
    return explanation;
  });

  app.post("/autoscale/test-notifications", async (request) =>
    namespaceIn(request, host).autoscale.testNotifications(),
  );
}

async function viewAutoscale(namespace: ManagedNamespace, warnings: string[] = []) {
  const { autoscale, description } = namespace;
  const { saved } = autoscale;
  if (!saved) throw autoscaleErrors.noSetting(description.name);
  return {
    namespace: description.name,
    units: description.units ?? null,
    enabled: saved.setting.enabled,
    resourceGroup: saved.resourceGroup,
    resource: writeSettingResource(saved),
    ...(await autoscale.explain()),
    warnings,
  };
}

function historyQueryOf(request: FastifyRequest, nowMs: number): HistoryQuery {
  const { since, until, outcome, before, top } = HISTORY.read(request.query);
  const ifGiven = <Value>(value: unknown, read: () => Value) => (value === undefined ? undefined : read());
  const outcomes = () => readText("outcome", outcome).split(",");
  return {
    sinceMs: ifGiven(since, () => readTime("since", since, nowMs)),
    untilMs: ifGiven(until, () => readTime("until", until, nowMs)),
    outcomes: ifGiven(outcome, () => outcomes().map((each) => readChoice("outcome", each, OUTCOMES))),
    beforeId: ifGiven(before, () => readBetween("before", before, 0, 2 ** 47)),
    top: ifGiven(top, () => readBetween("top", top, 1, PAGE_SIZE_MAX)),
  };
}

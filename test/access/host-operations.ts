/** What the admin token guards: every route that Fastify was given, and Resource Manager's. */

import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { expect, onTestFinished, vi } from "vitest";
import { ARM_PATH } from "../../src/api/arm/arm-api.ts";
import { ARM_ROUTES } from "../../src/api/arm/serve.ts";
import { SIGN_IN_ROUTES } from "../../src/api/arm/sign-in.ts";
import { scrapeTokenOf } from "../../src/api/host/scrape-routes.ts";
import { DEFAULT_SUBSCRIPTION_ID } from "../../src/resources/placement.ts";

/** The portal's files hold no data. */
const OPEN_URLS = ["/_portal", "/_portal/*", "/_portal/assets/:name"];
/** These lead on to tables of their own. */
const FURTHER_URLS = ["/*", ARM_PATH];
const SCRAPE_URL = "/$busway/prometheus";
const OPEN_SIGN_IN = ["GET endpoints", "GET v2.0/.well-known/openid-configuration"];

/** Call before the server's first request. `plant` may add routes of its own. */
export function watchRoutes(plant = (_app) => {}) {
  const routes = [];
  function onStart({ fastify }) {
    fastify.addHook("onRoute", (route) => {
      const handler = vi.fn(route.handler);
      route.handler = handler;
      for (const method of [route.method].flat()) routes.push({ method, url: route.url, handler });
    });
    plant(fastify);
  }
  subscribe("fastify.initialization", onStart);
  onTestFinished(() => void unsubscribe("fastify.initialization", onStart));
  return routes;
}

export async function hostOperations(world, routes) {
  const { host, messaging } = world;
  const bearing = (token) => `Bearer ${token}`;
  const admin = () => ({ "the admin token": bearing(host.adminToken.current) });
  const scraper = () => ({ "the scrape token": bearing(scrapeTokenOf(host.adminToken)) });
  const signedIn = async () => ({ "a token of Resource Manager's": bearing(await world.armToken()) });
  const strangers = {
    "no credential": undefined,
    "a guess": bearing("a".repeat(64)),
    "the admin token before its rotation": bearing(world.formerAdminToken),
    "a token issued for that one": bearing(world.formerArmToken),
    "an expired token of Resource Manager's": bearing(world.expiredArmToken),
    "a namespace's key": world.sign(messaging.rules.Manage, ""),
    "a namespace's bearer token": await messaging.bearer({ role: "Owner" }),
    "an entity's key": world.sign(messaging.ownRule("orders"), "orders"),
    "another namespace's key": world.sign(world.relaying.rules.Manage, ""),
  };
  const [armToken, scrapeToken] = [await signedIn(), scraper()];

  /** Admitted is whoever reaches the route's own code. */
  function operation(name, method, path, handler, keys) {
    async function attempt(authorization) {
      handler.mockClear();
      const { status } = await world.request(method, path, authorization, {
        ...(["PUT", "QUERY"].includes(method) && {
          body: "{}",
          headers: { "content-type": "application/json" },
        }),
      });
      if (handler.mock.calls.length > 0) return "admitted";
      return status === 401 ? "refused" : `status ${status}`;
    }
    return { name, keys, attempt };
  }

  function fastifyOperation({ method, url, handler }) {
    const path = url.replace(":namespace", "$current").replace(/:\w+|\*/g, "nothing");
    const keys = { wrong: () => ({ ...strangers, ...armToken, ...scrapeToken }), right: admin };
    return operation(`${method} ${url}`, method, path, handler, keys);
  }

  /** Its guard is in its handler. */
  function scrapeOperation({ method }) {
    const keys = {
      wrong: () => ({ ...strangers, ...armToken }),
      right: () => ({ ...admin(), ...scraper() }),
    };
    async function attempt(authorization) {
      const { status } = await world.request(
        method,
        method === "GET" ? "/metrics" : SCRAPE_URL,
        authorization,
      );
      return { 200: "admitted", 401: "refused" }[status] ?? `status ${status}`;
    }
    return { name: `${method} /metrics`, keys, attempt };
  }

  function armOperation(route) {
    const { method, pattern } = route;
    const filled = pattern
      .replace(":subscriptionId", DEFAULT_SUBSCRIPTION_ID)
      .replace(":resourceGroup", messaging.namespace.description.resourceGroup ?? "busway")
      .replace(":name", "nothing")
      .replace("*", "Microsoft.ServiceBus/namespaces/nothing");
    // The real answer would delete the group, and the routes that follow need it.
    const answer = vi.spyOn(route, "answer").mockReturnValue({ status: 204 });
    const right = async () => ({ ...admin(), ...(await signedIn()) });
    const keys = { wrong: () => ({ ...strangers, ...scrapeToken }), right };
    return operation(`ARM ${method} ${pattern}`, method, `${filled}?api-version=2024-01-01`, answer, keys);
  }

  function signInOperation(key) {
    const keys = { wrong: () => ({ ...strangers, ...armToken, ...scrapeToken }), right: admin };
    async function attempt(authorization = "") {
      const { status, body } = await world.signIn(
        authorization.replace("Bearer ", ""),
        `/t/${key.split(" ")[1]}`,
      );
      if (body.access_token) return "admitted";
      return status === 401 ? "refused" : `status ${status}`;
    }
    return { name: `ARM ${key}`, keys, attempt };
  }

  onTestFinished(() => void vi.restoreAllMocks());
  const urls = routes.map(({ url }) => url);
  expect(urls).toEqual(expect.arrayContaining([...OPEN_URLS, ...FURTHER_URLS, SCRAPE_URL]));
  const guarded = routes.filter(({ url }) => ![...OPEN_URLS, ...FURTHER_URLS].includes(url));
  return [
    ...ARM_ROUTES.map(armOperation),
    ...[...SIGN_IN_ROUTES.keys()].filter((key) => !OPEN_SIGN_IN.includes(key)).map(signInOperation),
    ...guarded.map((route) => (route.url === SCRAPE_URL ? scrapeOperation(route) : fastifyOperation(route))),
  ];
}

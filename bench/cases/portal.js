/** The portal in Chromium: its first view, its speed on a large namespace, and what it costs the broker. */

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import rhea from "rhea";
import { chromiumOptions } from "../../scripts/chromium.js";
import { listFiles } from "../../scripts/files.js";
import { contender, nextSeed, rateFigure } from "../harness/contenders.js";
import { PROBE_QUEUE, queue, several } from "../harness/entities.js";
import { counted, figure, goals, reading } from "../harness/figures.js";
import { load } from "../harness/generator.js";
import { CHECKOUT } from "../harness/machine.js";

const TABLE = "The portal";
const NAMESPACE = "/namespaces/bench";
const CONNECTIONS_AT_ONCE = 100;
/** Chromium shares the load generator's core, so opening and closing a tab must be over before a run. */
const SETTLE_MS = 1000;
/** Each window holds at least one refresh of every page that is watched. */
const WINDOW_MS = 5000;
const WINDOW_COUNT = 5;

async function withBrowser(use) {
  const { chromium } = await import("playwright-core");
  const browser = await chromium.launch(chromiumOptions());
  try {
    return await use(browser);
  } finally {
    await browser.close();
  }
}

/** In a new tab with an empty cache. The time is the page's own, from navigation until the text is painted. */
async function openView(browser, busway, path, text) {
  const page = await browser.newPage({ locale: "en-US" });
  await page.addInitScript((wanted) => {
    window.shownAtMs = new Promise((resolve) => {
      const check = () =>
        document.body?.textContent.includes(wanted)
          ? requestAnimationFrame(() => resolve(performance.now()))
          : requestAnimationFrame(check);
      check();
    });
  }, text);
  await page.goto(busway.portalUrl.replace("/#", `${path}#`), { waitUntil: "commit" });
  const neverShown = sleep(120_000, undefined, { ref: false }).then(() =>
    Promise.reject(new Error(`${path} never showed "${text}".`)),
  );
  return { page, shownMs: await Promise.race([page.evaluate(() => window.shownAtMs), neverShown]) };
}

async function viewFigure(
  { bench, browser, busway },
  { label, path, text, goal, rounds = bench.settings.rounds },
) {
  const times = [];
  while (times.length < rounds) {
    const { page, shownMs } = await openView(browser, busway, path, text);
    times.push(shownMs);
    await page.close();
  }
  console.error(`  ${label}: ${times.map(Math.round).join(", ")} ms`);
  return figure({ label, unit: "ms", measured: reading(times), goal });
}

async function scriptFigures(browser, busway) {
  const { page } = await openView(browser, busway, "/", "Default");
  const resources = await page.evaluate(() =>
    performance.getEntriesByType("resource").map((entry) => entry.toJSON()),
  );
  await page.close();
  const folder = join(CHECKOUT, "dist/portal/assets");
  const sizes = {
    "for the first view": resources
      .filter(({ name }) => name.endsWith(".js"))
      .map(({ encodedBodySize }) => encodedBodySize),
    "of every page together": listFiles(folder)
      .filter((name) => name.endsWith(".js"))
      .map((name) => gzipSync(readFileSync(join(folder, name))).length),
  };
  return Object.entries(sizes).map(([which, bytes]) => {
    const measured = reading([bytes.reduce((sum, size) => sum + size) / 1000]);
    return figure({ label: `Compressed script ${which}`, unit: "KB", measured, goal: goals.under(300) });
  });
}

/** The same broker takes turns with and without the overview open. */
async function throughputFigure({ bench, browser, busway }) {
  const alone = contender("no portal", busway, { target: "work" });
  const watched = {
    ...alone,
    name: "portal open",
    async measure(runMs) {
      const { page } = await openView(browser, busway, NAMESPACE, "Messages a minute");
      await sleep(SETTLE_MS);
      const run = await alone.measure(runMs);
      await page.close();
      await sleep(SETTLE_MS);
      return run;
    },
  };
  const [measured, ...rivals] = await bench.takeTurns([watched, alone]);
  return rateFigure({
    label: "1 KiB messages with the overview open",
    contender: measured,
    rivals,
    atLeast: 0.98,
  });
}

export const portal = {
  name: "portal",
  summary: "The portal's first view, its script, and the rate while it is open (needs Chromium)",
  table: TABLE,
  run: (bench) =>
    withBrowser(async (browser) => {
      const setting = { bench, browser, busway: await bench.startBusway({ queues: [queue("work")] }) };
      const first = { path: "/", text: "Default", goal: goals.under(1000) };
      return [
        await viewFigure(setting, {
          ...first,
          label: "First view, as the server's first HTTP request",
          rounds: 1,
        }),
        await viewFigure(setting, { ...first, label: "First view, with an empty cache" }),
        ...(await scriptFigures(browser, setting.busway)),
        await throughputFigure(setting),
      ];
    }),
};

async function connect({ port, user, password }, connections) {
  const options = { host: "127.0.0.1", port, username: user, password, reconnect: false };
  const connection = rhea
    .create_container()
    .connect(options)
    .on("disconnected", () => {});
  connections.push(connection);
  await once(connection.open_sender(PROBE_QUEUE), "sendable", { signal: AbortSignal.timeout(30_000) });
}

/**
 * A broker that is limited by its core loses this share of its rate, which is far below the noise of a rate.
 * It is the median of several windows: once a minute the idle connections cause a burst of work, portal or not.
 */
async function coreShareFigure({ bench, browser, busway }, views) {
  const pages = [];
  for (const { path, text } of views) pages.push((await openView(browser, busway, path, text)).page);
  const windowMs = bench.scaled(WINDOW_MS);
  const shares = [];
  while (shares.length < WINDOW_COUNT) {
    const beforeMs = busway.process.cpuMs();
    await sleep(windowMs);
    shares.push(((busway.process.cpuMs() - beforeMs) / windowMs) * 100);
  }
  for (const page of pages) await page.close();
  console.error(`  Share of the core: ${shares.map((share) => share.toFixed(2)).join(", ")}%`);
  const label = `Share of the broker's core, with the first ${views.length} of those open at once`;
  return figure({ label, unit: "%", measured: reading(shares), goal: goals.under(2) });
}

export const portalAtScale = {
  name: "portal-at-scale",
  summary: "The portal on 10,000 queues, 5,000 connections and a million messages (needs Chromium)",
  table: TABLE,
  async run(bench) {
    const [queueCount, connectionCount, messageCount] = [10_000, 5000, 1_000_000].map((size) =>
      bench.scaled(size, 10),
    );
    const queues = several(queueCount - 2, (index) => queue(`queue${index}`));
    const busway = await bench.startBusway({ queues: [queue("backlog"), ...queues] });
    await load(busway, {
      mode: "send",
      target: "backlog",
      count: messageCount,
      seed: nextSeed(),
      limit: 240,
    });
    const connections = [];
    const [messages, backlog] = [counted(messageCount, "message"), `${NAMESPACE}/queues/backlog`];
    const views = [
      { name: "the overview", path: NAMESPACE, text: (messageCount + 1).toLocaleString("en-US") },
      {
        name: `the list of ${counted(queueCount, "queue")}`,
        path: `${NAMESPACE}/queues?order=active`,
        text: "backlog",
      },
      {
        name: `the list of ${counted(connectionCount, "connection")}`,
        path: `${NAMESPACE}/connections`,
        text: "127.0.0.1",
      },
      { name: "the quotas", path: `${NAMESPACE}/quotas`, text: "Recent refusals" },
    ];
    const newest = {
      name: `the newest of ${messages}`,
      path: `${backlog}?order=newest`,
      text: `Open message ${messageCount}:`,
    };
    try {
      while (connections.length < connectionCount) {
        const count = Math.min(CONNECTIONS_AT_ONCE, connectionCount - connections.length);
        await Promise.all(several(count, () => connect(busway.login, connections)));
      }
      return await withBrowser(async (browser) => {
        const setting = { bench, browser, busway };
        const figures = [];
        for (const view of [...views, newest]) {
          figures.push(
            await viewFigure(setting, { ...view, label: `Opening ${view.name}`, goal: goals.under(1000) }),
          );
        }
        figures.push(await coreShareFigure(setting, views));
        const search = { path: `${backlog}?search=no-such-text`, text: "No message matches", rounds: 1 };
        return [
          ...figures,
          await viewFigure(setting, { ...search, label: `Searching all ${messages} of 1 KiB` }),
        ];
      });
    } finally {
      // Only an error makes rhea stop its heartbeats, which would keep this process alive.
      for (const connection of connections) connection.socket?.destroy(new Error("The case has ended."));
    }
  },
};

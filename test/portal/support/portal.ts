import { join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { expect, inject, onTestFinished } from "vitest";
import { useBusway } from "../../support/busway.ts";

const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 800 };

let browser: ReturnType<typeof chromium.connect> | undefined;

/** A tab for the calling test, which fails if a script throws, breaks the policy or leaves the server. */
export async function usePage(serverUrl: string, contextOptions = {}, expectedErrors?: RegExp) {
  browser ??= chromium.connect(inject("browserEndpoint"));
  const options = { viewport: DESKTOP, locale: "en-US", timezoneId: "UTC", ...contextOptions };
  const context = await (await browser).newContext(options);
  context.setDefaultTimeout(15_000);
  const faults = [];
  context.on("weberror", (fault) => faults.push(fault.error().stack));
  context.on("console", (line) => {
    if (expectedErrors?.test(line.text())) return;
    if (line.type() === "error" && !line.text().startsWith("Failed to load resource"))
      faults.push(line.text());
  });
  context.on("request", (request) => {
    if (!request.url().startsWith(`${serverUrl}/`)) faults.push(`A request went to ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

/** A real Busway, as `useBusway` gives it, and a tab in which `open(path)` shows a view, signed in. */
export async function usePortal(options = {}, contextOptions = {}) {
  const started = await useBusway(options);
  const { url, portalUrl } = started.bus;
  const page = await usePage(url, contextOptions);
  const open = (path = "/") => page.goto(portalUrl.replace("/#", `${path}#`));
  return { ...started, page, open, ...controlsOf(page) };
}

/** Finds things as a user does, by their names. An open dialog hides what lies behind it. */
export function controlsOf(page) {
  const named = (role) => (name) => page.getByRole(role, { name, exact: true });
  const dialog = page.getByRole("dialog").last();
  return {
    dialog,
    button: named("button"),
    link: named("link"),
    field: (label) => page.getByLabel(label, { exact: true }).last(),
    see: (text) => page.getByText(text).first().waitFor(),
    async submit(label) {
      await dialog.getByRole("button", { name: label, exact: true }).click();
    },
    /** For `expect.poll`: the text of a table's cells, row by row. */
    rowsOf: (label) => () =>
      named("table")(label)
        .locator("tbody tr")
        .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))),
  };
}

/** With BUSWAY_SCREENSHOTS naming a folder, each view that is checked is also saved there. */
export async function expectAccessible(page, viewName: string) {
  await page.locator(".loading").first().waitFor({ state: "detached" });
  const folder = process.env.BUSWAY_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${viewName}.png`), caret: "initial" });
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const violations = await page.evaluate(async () => {
    const { violations } = await window.axe.run({ preload: false, resultTypes: ["violations"] });
    return violations.map(({ help, nodes }) => `${help}: ${nodes.map(({ html }) => html).join(" ")}`);
  });
  expect(violations, viewName).toEqual([]);
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
  expect(overflow, `${viewName} scrolls sideways`).toBeLessThanOrEqual(0);
}

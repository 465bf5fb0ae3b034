import { chromium } from "playwright-core";
import { chromiumOptions } from "../../../scripts/chromium.js";

/** One browser serves the whole run, and each test gets a context of its own. */
export default async function launchBrowser(project) {
  const server = await chromium.launchServer({ ...chromiumOptions(), host: "127.0.0.1" });
  project.provide("browserEndpoint", server.wsEndpoint());
  return () => server.close();
}

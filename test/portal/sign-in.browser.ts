import { expect, test } from "vitest";
import { hostApi } from "../host/support.ts";
import { controlsOf, expectAccessible, usePortal } from "./support/portal.ts";

test("shows no data without the token, and goes to the view that was asked for once it has it", async () => {
  const { bus, page, field, button, see } = await usePortal();
  await page.goto(`${bus.url}/_portal/namespaces/busway`);
  await field("Admin token").fill("not-the-token");
  await page.keyboard.press("Enter");
  await expect.poll(() => field("Admin token").getAttribute("aria-invalid")).toBe("true");
  expect(await field("Admin token").inputValue()).toBe("not-the-token");
  await see("This is not the server's admin token.");
  expect(await page.content()).not.toContain("Endpoint=sb://");
  await expectAccessible(page, "sign-in");

  await field("Admin token").fill(` ${bus.adminToken} `);
  await button("Sign in").click();
  await see("Messages a minute");
  await expectAccessible(page, "overview-idle");
});

test("the printed link signs in, leaves no token in any address, and serves other tabs until sign-out", async () => {
  const { bus, page, link, button } = await usePortal();
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.goto(bus.portalUrl);
  await link("busway").waitFor();
  expect(page.url()).toBe(`${bus.url}/_portal/`);
  expect(requested.join()).not.toContain(encodeURIComponent(bus.adminToken));
  expect(await page.evaluate(() => JSON.stringify(localStorage))).toBe("{}");

  const otherTab = await page.context().newPage();
  await otherTab.goto(bus.url);
  await controlsOf(otherTab).link("busway").waitFor();
  await button("Sign out").click();
  await controlsOf(otherTab).field("Admin token").waitFor();
});

test("asks again when the token has been rotated, and keeps what was typed when the server has gone", async () => {
  const { bus, page, open, field, button, submit, see } = await usePortal();
  await open("/namespaces/busway/queues");
  await see("No queues yet");
  await hostApi(bus)("POST", "/admin-token/rotate");
  await see("That token does not open this server");
  expect(await page.getByRole("navigation").count()).toBe(0);

  await field("Admin token").fill(bus.portalUrl);
  await button("Sign in").click();
  await button("Create queue").click();
  await field("Name").fill("orders");
  await bus.close();
  await submit("Create");
  await page.getByRole("alert").getByText("Busway does not answer").waitFor();
  expect(await field("Name").inputValue()).toBe("orders");
});

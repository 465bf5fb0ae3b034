import { expect, test } from "vitest";
import { WebSocketServer } from "ws";
import { hostApi } from "../host/support.ts";
import { useExposure, useSender, useService } from "../hybrid-connections/support.ts";
import { expectAccessible, PHONE, usePortal } from "./support/portal.ts";

test("creates a Relay namespace and a hybrid connection, and shows who is connected", async () => {
  const { bus, page, open, button, link, field, submit, see, rowsOf } = await usePortal();
  await open();
  await button("Create namespace").click();
  await field("Name").fill("edge");
  await page.getByRole("radio", { name: /^Relay/ }).check();
  await submit("Create");
  await see("Nothing is here yet");
  expect(await link("Queues").count()).toBe(0);
  await expectAccessible(page, "relay-overview");

  await link("Hybrid connections").click();
  await button("Create hybrid connection").click();
  await field("Name").fill("eu/web");
  await field("Senders need a token").uncheck();
  await submit("Create");
  await see("No listeners now");

  const { connectionString, port } = (await hostApi(bus)("GET", "/namespaces/edge")).body;
  const service = await useService(() => {});
  new WebSocketServer({ server: service.server });
  await useExposure(connectionString, "eu/web", service.url);
  const headers = { "user-agent": "<b>sender</b>" };
  await useSender(`ws://127.0.0.1:${port}/$hc/eu/web?sb-hc-action=connect`, [], { headers });
  const clientsOf = (label) => async () => (await rowsOf(label)()).map((row) => row[1]);
  await expect.poll(clientsOf("Senders"), { timeout: 6000 }).toEqual(["<b>sender</b>"]);
  await expect.poll(clientsOf("Listeners")).toEqual(["busway relay expose"]);
  await expectAccessible(page, "hybrid-connection");

  const tab = (label) =>
    page.getByRole("navigation", { name: "Hybrid connection", exact: true }).getByText(label);
  await tab("Keys").click();
  await button("Add policy").click();
  await field("Name").fill("app");
  await submit("Add");
  await see("EntityPath=eu/web");
  await tab("Settings").click();
  await field("Senders need a token").check();
  await button("Save").click();
  await see("Saved.");

  await link("Hybrid connections").first().click();
  await expect
    .poll(rowsOf("Hybrid connections"))
    .toEqual([["eu/webListening", `http://localhost:${port}/eu/web`, "1", "0"]]);
  await expectAccessible(page, "hybrid-connections");
  await page.setViewportSize(PHONE);
  await link("eu/web").click();
  await expectAccessible(page, "hybrid-connection-phone");
  await tab("Settings").click();
  await button("Delete hybrid connection").click();
  await field("Type eu/web to confirm").fill("eu/web");
  await submit("Delete");
  await see("No hybrid connections yet");
});

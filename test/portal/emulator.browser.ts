import { expect, test } from "vitest";
import { usePortal } from "./support/portal.ts";

test("under --emulator the bare address opens the portal, with no token", async () => {
  const { bus, page, link, button, see } = await usePortal({ emulator: true });
  await page.goto(bus.url);
  await link("sbemulatorns").click();
  await see("Messages a minute");
  expect(await button("Sign out").count()).toBe(0);
});

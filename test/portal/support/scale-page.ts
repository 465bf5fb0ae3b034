import { portalUrl } from "../../../src/api/portal/portal-url.ts";
import { useRig } from "../../autoscale/rig.ts";
import { controlsOf, usePage } from "./portal.ts";

const FRIDAY_NIGHT = Date.parse("2030-01-04T23:00:00Z");
const TALL = { width: 1280, height: 1400 };

/** A namespace of one unit, on a clock that the test moves, and its Scale page. */
export async function useScalePage(options = {}, contextOptions = {}) {
  const rig = await useRig(options, FRIDAY_NIGHT);
  const url = `http://localhost:${rig.host.port}`;
  const page = await usePage(url, { viewport: TALL, ...contextOptions });
  const controls = controlsOf(page);
  const home = portalUrl(url, rig.host.adminToken.current);
  return {
    rig,
    page,
    ...controls,
    open: (tab = "") => page.goto(home.replace("/#", `/namespaces/busway/scale${tab}#`)),
    choose: (name) => page.getByRole("radio", { name }).last().check(),
    stored: async () => (await rig.ask("GET", "/autoscale")).resource,
    dayOf: (name) => () => page.getByRole("list", { name }).getByRole("listitem").allTextContents(),
    async save() {
      await controls.button("Save").click();
      await controls.button("Save").waitFor({ state: "detached" });
    },
  };
}

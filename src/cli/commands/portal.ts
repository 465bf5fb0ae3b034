import type { Command } from "commander";
import { portalUrl } from "../../api/portal/portal-url.ts";
import { commandErrors } from "../../errors/host.ts";
import { sentence } from "../layout.ts";
import { mayShowSecrets, print, printJson } from "../output.ts";
import { wantsJson } from "./support.ts";

export function addPortalCommand(program: Command): void {
  program
    .command("portal")
    .description("print the link that opens the portal, signed in")
    .action(async (_options, command) => {
      if (!wantsJson(command) && !mayShowSecrets()) throw commandErrors.secretNeedsTerminal();
      const { findServer } = await import("../find-server.ts");
      const { url, token } = await findServer();
      const link = portalUrl(url, token);
      await (wantsJson(command) ? printJson({ portalUrl: link }) : print(sentence(link)));
    });
}

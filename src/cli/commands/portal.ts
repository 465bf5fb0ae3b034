import type { Command } from "commander";
import { portalUrl } from "../../api/portal/portal-url.ts";
import { sentence } from "../layout.ts";
import { checkMayShowSecret, printResult } from "./support.ts";

export function addPortalCommand(program: Command): void {
  program
    .command("portal")
    .description("print the link that opens the portal, signed in")
    .action(async (_options, command) => {
      checkMayShowSecret(command);
      const { findServer } = await import("../find-server.ts");
      const { url, token } = await findServer();
      const link = portalUrl(url, token);
      await printResult(command, { portalUrl: link }, () => sentence(link));
    });
}

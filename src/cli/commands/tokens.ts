import type { Command } from "commander";
import type { TokenView } from "../../api/host/namespace-routes.ts";
import { details, sentence } from "../layout.ts";
import { secret } from "../output.ts";
import { given } from "./flags.ts";
import { call, checkMayShowSecret, commandInNamespace, pathIn, report } from "./support.ts";

export function addTokenCommands(program: Command): void {
  const token = program.command("token").description("issue and revoke bearer tokens, for a TokenCredential");
  commandInNamespace(token, "issue", "issue a bearer token", true)
    .option("--role <role>", "Owner, Sender or Receiver", "Owner")
    .option("--entity <path>", "for this queue, topic or subscription alone")
    .option("--lifetime <duration>", "in ISO 8601", "PT1H")
    .action((_options, command) => {
      checkMayShowSecret(command);
      const [path, body] = [pathIn(command, "tokens"), given(command, ["role", "entity", "lifetime"])];
      return report(command, call<TokenView>("POST", path, body), ({ token }) => sentence(token));
    });

  commandInNamespace(token, "revoke", "end every bearer token issued for the namespace, at once").action(
    (_options, command) =>
      report(command, call<{ revoked: string }>("DELETE", pathIn(command, "tokens")), ({ revoked }) =>
        sentence(`The bearer tokens issued for ${revoked} are revoked.`),
      ),
  );

  program
    .command("admin-token")
    .description("rotate the token of the host API")
    .command("rotate")
    .description("replace the admin token; the old one stops working at once")
    .action((_options, command) =>
      report(command, call<{ adminToken: string }>("POST", "/admin-token/rotate"), ({ adminToken }) =>
        details({ adminToken: secret(adminToken) }),
      ),
    );
}

import { type Command, Option } from "commander";
import type { StartOptions } from "../../host/options.ts";
import { readPort } from "../../host/ports.ts";
import { collect, given, readPairs, refusePlannedFlags, wantsJson } from "./support.ts";
import { parameterOption, parametersFileOption } from "./templates.ts";

const DEFAULT_PORTS = [5672, 5671, 5300];
const DEFAULT_DATA = ".busway";

/** The flags that are passed on as they are, under the same names. */
const PLAIN_OPTIONS = [
  "host",
  "config",
  "parameters",
  "publicUrl",
  "tlsCert",
  "tlsKey",
  "openidIssuer",
  "openidAudience",
  "adminTokenFile",
  "autoscaleSpeed",
  "metricsSize",
  "quotaPreset",
  "throttle",
  "unitCpu",
  "unitMemory",
  "unitPool",
  "smtpUrl",
  "mailFrom",
] satisfies (keyof StartOptions)[];

export function addServeCommand(program: Command): void {
  const command = program
    .command("serve")
    .description("run the broker (the default command)")
    .option(
      "--port <port>",
      "listen here, not on 5672, 5671 and 5300; 0 picks a free one; repeatable",
      collect,
    )
    .option("--host <address>", "listen on this address, not on loopback; 0.0.0.0 for all")
    .option("--data <folder>", `keep the data here, not in ./${DEFAULT_DATA}`)
    .addOption(new Option("--memory", "keep nothing").conflicts("data"))
    .option("--config <file>", "apply a template, a Bicep file or a Config.json; repeatable", collect)
    .addOption(parametersFileOption())
    .addOption(parameterOption())
    .option("--namespace-port <name=port>", "fix a namespace's own port; repeatable", collect)
    .option(
      "--autoscale-speed <factor>",
      "run metrics and autoscale this much faster; 60 is a minute a second",
    )
    .option("--metrics-size <MiB>", "the room for each namespace's history of metrics by entity")
    .option("--quota-preset <preset>", "connection quotas: original, flat or current (5,000, the default)")
    .optionsGroup("Messaging units:")
    .option("--unit-cpu <cores>", "the CPU time of one unit, if not 1/16 of a core")
    .option("--unit-memory <MiB>", "the memory of one unit, if not 128 MiB")
    .option("--unit-pool <units>", "cap the units that all namespaces have together")
    .option("--no-throttle", "measure units and credits, but slow and refuse nothing")
    .optionsGroup("Autoscale's mail:")
    .addOption(
      new Option("--smtp-url <url>", "smtp://host:587 or smtps://user:password@host").env("BUSWAY_SMTP_URL"),
    )
    .option("--mail-from <address>", "the sender, if not busway@localhost")
    .option("--admin-email <address>", "an administrator; repeatable", collect)
    .option("--co-admin-email <address>", "a co-administrator; repeatable", collect)
    .optionsGroup("Hosting:")
    .option("--public-url <url>", "the address at which clients reach the server")
    .option("--trusted-proxy <address>", "believe this balancer or CIDR range; repeatable", collect)
    .option("--tls-cert <file>", "a PEM certificate chain, loaded again when it is renewed")
    .option("--tls-key <file>", "the certificate's PEM key")
    .option("--openid-issuer <url>", "accept this issuer's bearer tokens")
    .option("--openid-audience <text>", "their audience, if not https://servicebus.azure.net")
    .option("--allow-origin <origin>", "let pages of this origin in; repeatable", collect)
    .option("--admin-token-file <file>", "take the admin token from this file; rewrite it to rotate")
    .action(async () => {
      const options = startOptionsOf(command);
      const { serve } = await import("../serve.ts");
      await serve(options, wantsJson(command));
    });
  refusePlannedFlags(command, ["--postgres", "--emulator"]);
}

function startOptionsOf(command: Command): StartOptions {
  const { port = DEFAULT_PORTS, data = DEFAULT_DATA, memory, ...flags } = command.opts();
  const namespacePorts = Object.entries(readPairs("--namespace-port", flags.namespacePort));
  return {
    ...given(command, PLAIN_OPTIONS),
    params: readPairs("--param", flags.param),
    port: port.map(readPort),
    data: memory ? undefined : data,
    namespacePorts: Object.fromEntries(namespacePorts.map(([name, text]) => [name, readPort(text)])),
    trustedProxies: flags.trustedProxy,
    adminEmails: flags.adminEmail,
    coAdminEmails: flags.coAdminEmail,
    allowedOrigins: flags.allowOrigin,
  };
}

import { type Command, Option } from "commander";
import type { StartOptions } from "../../host/options.ts";
import { readPort } from "../../host/ports.ts";
import { emulatorHttpPort, mountedConfig } from "../emulator.ts";
import { collect, given, parameterOption, parametersFileOption, readPairs } from "./flags.ts";
import { wantsJson } from "./support.ts";

const AMQP_PORTS = [5672, 5671];
const HTTP_PORT = 5300;
export const DEFAULT_DATA = ".busway";

/** The flags that are passed on as they are, under the same names. */
const PLAIN_OPTIONS = [
  "host",
  "postgres",
  "nodeName",
  "nodeAddress",
  "clock",
  "faults",
  "trace",
  "emulator",
  "tier",
  "watch",
  "exportCa",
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
    .addOption(
      new Option("--host <address>", "listen on this address, not on loopback; 0.0.0.0 for all").env(
        "BUSWAY_HOST",
      ),
    )
    .option("--data <folder>", `keep the data here, not in ./${DEFAULT_DATA}`)
    .addOption(new Option("--memory", "keep nothing").conflicts("data"))
    .option("--config <file>", "apply a template, a Bicep file or a Config.json; repeatable", collect)
    .addOption(parametersFileOption())
    .addOption(parameterOption())
    .option("--watch", "apply the config files again when they change")
    .option("--tier <tier>", "Basic, Standard or Premium, for the default and the declared namespaces")
    .option("--emulator", "stand in for Microsoft's emulator: any key, no token or TLS, and nothing kept")
    .option("--namespace-port <name=port>", "fix a namespace's own port; repeatable", collect)
    .option(
      "--autoscale-speed <factor>",
      "run metrics and autoscale this much faster; 60 is a minute a second",
    )
    .option("--metrics-size <MiB>", "the room for each namespace's history of metrics by entity")
    .option("--quota-preset <preset>", "connection quotas: original, flat or current (5,000, the default)")
    .optionsGroup("Tests:")
    .option("--clock <kind>", "manual: time moves only by 'busway clock advance'")
    .option("--faults", "let tests ask for faults")
    .option("--trace", "keep a bounded record of messages, for traces and waits; on with --emulator")
    .option("--no-trace", "keep none under --emulator either")
    .optionsGroup("Messaging units:")
    .option("--unit-cpu <cores>", "the CPU time of one unit, if not 1/16 of a core")
    .option("--unit-memory <MiB>", "the memory of one unit, if not 128 MiB")
    .option("--unit-pool <units>", "cap the units that all namespaces have together")
    .option("--throttle", "enforce units and credits under --emulator, --faults or a manual clock too")
    .option("--no-throttle", "measure units and credits, but slow and refuse nothing")
    .optionsGroup("Autoscale's mail:")
    .addOption(
      new Option("--smtp-url <url>", "smtp://host:587 or smtps://user:password@host").env("BUSWAY_SMTP_URL"),
    )
    .option("--mail-from <address>", "the sender, if not busway@localhost")
    .option("--admin-email <address>", "an administrator; repeatable", collect)
    .option("--co-admin-email <address>", "a co-administrator; repeatable", collect)
    .optionsGroup("Cluster:")
    .addOption(
      new Option("--postgres <url>", "keep the data in this database, as one node of a cluster")
        .env("BUSWAY_POSTGRES_URL")
        .conflicts(["data", "memory"]),
    )
    .addOption(
      new Option("--node-name <name>", "this node's name, if not the machine's and the first port").env(
        "BUSWAY_NODE_NAME",
      ),
    )
    .addOption(
      new Option("--node-address <host[:port]>", "where the other nodes reach this one").env(
        "BUSWAY_NODE_ADDRESS",
      ),
    )
    .optionsGroup("Hosting:")
    .option("--public-url <url>", "the address at which clients reach the server")
    .addOption(
      new Option("--alias <names>", "further host names, for certificates and the portal; repeatable")
        .argParser(collect)
        .env("BUSWAY_ALIAS"),
    )
    .addOption(
      new Option("--export-ca <file>", "copy the certificate authority here").env("BUSWAY_EXPORT_CA"),
    )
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
}

function defaultPorts(isEmulator: boolean): number[] {
  const httpPort = isEmulator ? emulatorHttpPort() : undefined;
  return [...new Set([...AMQP_PORTS, httpPort ?? HTTP_PORT])];
}

export function startOptionsOf(command: Command): StartOptions {
  const { emulator = false, memory, ...flags } = command.opts();
  const {
    port = defaultPorts(emulator),
    data = emulator || flags.postgres !== undefined ? undefined : DEFAULT_DATA,
  } = flags;
  const namespacePorts = Object.entries(readPairs("--namespace-port", flags.namespacePort));
  return {
    ...given(command, PLAIN_OPTIONS),
    config: flags.config ?? (emulator ? mountedConfig() : undefined),
    throttle: flags.throttle ?? !(emulator || flags.faults || flags.clock === "manual"),
    aliases: flags.alias?.flatMap((names: string) => names.match(/[^\s,]+/g) ?? []),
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

import { type Command, Option } from "commander";
import type { TokenView } from "../../api/host/namespace-routes.ts";
import type {
  HybridConnectionView,
  LiveHybridConnectionView,
  PartyView,
} from "../../api/host/relay-routes.ts";
import type { Client } from "../client.ts";
import { type Columns, details, sentence, table } from "../layout.ts";
import { chooseRelayNamespace, hybridPath, relayNamespaces } from "../relay-namespace.ts";
import { given } from "./flags.ts";
import { checkMayShowSecret, report, wantsJson } from "./support.ts";

const SETTINGS = ["requiresClientAuthorization", "userMetadata"];

const COLUMNS: Columns<HybridConnectionView> = {
  NAME: ({ name }) => name,
  NAMESPACE: ({ namespace }) => namespace,
  LISTENERS: ({ listenerCount }) => listenerCount,
  SENDERS: ({ senderCount }) => senderCount,
  ANONYMOUS: ({ requiresClientAuthorization }) => (requiresClientAuthorization ? "no" : "yes"),
  URL: ({ url }) => url,
};

const PARTY_COLUMNS: Columns<PartyView & { role: string }> = {
  ROLE: ({ role }) => role,
  PROTOCOL: ({ protocol }) => protocol,
  ADDRESS: ({ address }) => address,
  SINCE: ({ openedAt }) => openedAt,
  SENT: ({ bytesSent }) => bytesSent,
  RECEIVED: ({ bytesReceived }) => bytesReceived,
  LIBRARY: ({ library }) => library,
};

export function addRelayCommands(program: Command): void {
  const group = program.command("relay").description("expose a local service; manage hybrid connections");
  const add = (usage: string, description: string) =>
    group
      .command(usage)
      .description(description)
      .option("-n, --namespace <name>", "the Relay namespace, if there are several");

  add("expose <name>", "publish a local HTTP or WebSocket service, making what that needs")
    .requiredOption("--to <url>", "the service, as in http://localhost:3000; nothing else is reached")
    .option("--anonymous", "let anyone call it, without a token")
    .addOption(
      new Option("--connection-string <text>", "listen with this key, and with no admin token").env(
        "BUSWAY_RELAY_CONNECTION_STRING",
      ),
    )
    .action(async (name, options, command) => {
      const { expose } = await import("../expose/expose.ts");
      await expose({ ...options, name, isJson: wantsJson(command) });
    });

  withSettings(
    add("create <name>", "create a hybrid connection, and a Relay namespace if there is none"),
  ).action((name, options, command) => {
    async function create(client: Client) {
      const namespace = await chooseRelayNamespace(client, { ...options, name, mayCreate: true });
      return client.call<object>("POST", hybridPath(namespace), { name, ...given(command, SETTINGS) });
    }
    return report(command, create, details);
  });

  withSettings(add("update <name>", "change what the flags name")).action((_name, _options, command) =>
    report(command, callAt<object>(command, "PATCH", "", given(command, SETTINGS)), details),
  );

  add("show <name>", "show a hybrid connection, with its listeners and senders").action(
    (_name, _options, command) => report(command, callAt<LiveHybridConnectionView>(command, "GET"), describe),
  );

  add("list", "list the hybrid connections").action(({ namespace }, command) => {
    async function list(client: Client) {
      const names = namespace === undefined ? await relayNamespaces(client) : [namespace];
      return (
        await Promise.all(names.map((name) => client.list<HybridConnectionView>(hybridPath(name))))
      ).flat();
    }
    return report(command, list, (rows) => table(rows, COLUMNS));
  });

  add("delete <name>", "delete a hybrid connection, and close its connections").action(
    (_name, _options, command) =>
      report(command, callAt<{ deleted: string }>(command, "DELETE"), ({ deleted }) =>
        sentence(`Deleted ${deleted}.`),
      ),
  );

  add("token <name>", "issue a token that opens this hybrid connection alone")
    .option("--right <right>", "Send or Listen", "Send")
    .option("--lifetime <duration>", "in ISO 8601", "PT1H")
    .action((_name, _options, command) => {
      checkMayShowSecret(command);
      const issue = callAt<TokenView>(command, "POST", "/tokens", given(command, ["right", "lifetime"]));
      return report(command, issue, ({ token }) => sentence(token));
    });
}

function withSettings(command: Command): Command {
  return command
    .option("--requires-client-authorization [true|false]", "false lets anyone send, without a token")
    .option("--user-metadata <text>", "any text, kept with it");
}

/** A call on the hybrid connection that the command names. */
function callAt<Result>(command: Command, method: Parameters<Client["call"]>[0], below = "", body?: object) {
  const [name = ""] = command.args;
  return async (client: Client) => {
    const namespace = await chooseRelayNamespace(client, { ...command.opts(), name });
    return client.call<Result>(method, hybridPath(namespace, name) + below, body);
  };
}

function describe({ listeners, senders, ...connection }: LiveHybridConnectionView): string {
  const parties = [
    ...listeners.map((party) => ({ ...party, role: "listener" })),
    ...senders.map((party) => ({ ...party, role: "sender" })),
  ];
  return details(connection) + (parties.length === 0 ? "" : `\n${table(parties, PARTY_COLUMNS)}`);
}

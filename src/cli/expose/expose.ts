/** `busway relay expose`: listens until it is stopped, and says how to call the service. */

import { exposeErrors } from "../../errors/expose.ts";
import { readPathName } from "../../resources/names.ts";
import { systemClock } from "../../time/clock.ts";
import { sentence } from "../layout.ts";
import { mayShowSecrets, print, printJson } from "../output.ts";
import { nextStopSignal } from "../stop-signal.ts";
import { adminEntrance, type Entrance, keyEntrance } from "./entrance.ts";
import { Listener } from "./listener.ts";
import { readTarget, Service } from "./service.ts";

export interface ExposeOptions {
  readonly name: string;
  readonly to: string;
  readonly namespace?: string;
  readonly anonymous?: boolean;
  readonly connectionString?: string;
  readonly isJson: boolean;
}

export async function expose(options: ExposeOptions): Promise<void> {
  const target = readTarget(options.to);
  const entrance = await entranceFor(options);
  const { admit, ...facts } = entrance;
  const listener = new Listener({
    name: entrance.name,
    service: new Service(target, entrance.name),
    clock: systemClock,
    admit,
    note: (text) => process.stderr.write(sentence(`${new Date().toISOString()} ${text}`)),
  });

  async function announce(): Promise<void> {
    await listener.start();
    const webSocketUrl = webSocketUrlOf(entrance);
    if (options.isJson) await printJson({ ...facts, webSocketUrl, to: target.href });
    else await print(instructions(entrance, target).map(sentence).join(""));
  }

  const stopped = nextStopSignal();
  try {
    await Promise.race([announce(), stopped]);
    await stopped;
  } finally {
    listener.close();
  }
}

async function entranceFor(options: ExposeOptions): Promise<Entrance> {
  const { connectionString, anonymous, namespace } = options;
  const name = readPathName("name", options.name);
  if (name === "health" || name === "metrics") throw exposeErrors.ownPath(name);
  if (!connectionString) return adminEntrance(options);
  if (anonymous || namespace) throw exposeErrors.needsHostApi(anonymous ? "--anonymous" : "--namespace");
  return keyEntrance(connectionString, name, systemClock);
}

function webSocketUrlOf({ url, name }: Entrance): string {
  return `${new URL(url).origin.replace(/^http/, "ws")}/$hc/${name}?sb-hc-action=connect`;
}

function instructions(entrance: Entrance, target: URL): string[] {
  const { name, namespace, url, requiresClientAuthorization, token, expiresAt } = entrance;
  const which = namespace === undefined ? name : `${name} -n ${namespace}`;
  const heading = [
    `Exposing ${target.href} at ${url}`,
    `WebSockets connect to ${webSocketUrlOf(entrance)}`,
    "",
  ];
  const ending = ["", "Press Ctrl-C to stop."];
  if (requiresClientAuthorization === false) {
    const cure = `To require one: busway relay update ${which} --requires-client-authorization`;
    return [
      ...heading,
      "Anyone who reaches that address can call it, without a token:",
      `  curl ${url}/`,
      cure,
      ...ending,
    ];
  }

  const isShown = token !== undefined && mayShowSecrets();
  return [
    ...heading,
    isShown ? `Call it with this token, which lasts until ${expiresAt}:` : "Call it with a token:",
    `  curl -H "ServiceBusAuthorization: ${isShown ? token : "TOKEN"}" ${url}/`,
    `${isShown ? "For another token" : "To get one"}: busway relay token ${which}`,
    ...ending,
  ];
}

/** Refusals of the start, of the host API and of the command line. */

import { systemCode } from "./access.ts";
import { argument, BuswayError, setup } from "./busway-error.ts";
import { capitalized, printable, shown } from "./resources.ts";

const notFound = (text: string) => new BuswayError("notFound", text);
/** Unlike `shown`, it never shortens: the end of a path is what tells it from others. */
const whole = (path: string) => `'${printable(path)}'`;

export const startErrors = {
  badPort: (value: unknown) =>
    argument(`${shown(value)} is not a port. Give a number from 1 to 65535, or 0 for a free one.`),
  repeatedPort: (port: number) => setup(`The port ${port} is given twice. Give each port once.`),
  badClock: (value: unknown) => setup(`There is no clock ${shown(value)}. Use 'real' or 'manual'.`),
  emptyOption: (flag: string) => setup(`${flag} is empty. Give it a value, or leave it out.`),
  needsOption: (given: string, missing: string) => setup(`${given} needs ${missing}. Give both, or neither.`),
  badPublicUrl: (text: string) =>
    setup(
      `--public-url ${shown(text)} cannot be used. Give a scheme, a host and perhaps a port, ` +
        "as in https://bus.example.com.",
    ),
  plainPublicUrl: (text: string) =>
    setup(
      `--public-url ${shown(text)} would send clients to a plain connection, and TLS is required off loopback. ` +
        "Use https://, or name the proxy in front with --trusted-proxy.",
    ),
  badOrigin: (text: string) =>
    setup(`--allow-origin ${shown(text)} is not an origin. Give one such as https://app.example.com.`),
  unreadableTokenFile: (file: string, cause: unknown) =>
    setup(
      `Cannot read --admin-token-file ${whole(file)} (${systemCode(cause)}). Check its path and permissions.`,
      cause,
    ),
  unfitToken: (file: string, lengthMin: number, lengthMax: number) =>
    setup(
      `--admin-token-file ${whole(file)} must hold one token of ${lengthMin} to ${lengthMax} ASCII characters ` +
        "without spaces. Make one with: openssl rand -hex 32",
    ),
  portForUnknownNamespace: (name: string) =>
    setup(
      `--namespace-port names ${shown(name)}, which is neither in the data folder nor in a config file. ` +
        "Correct the name.",
    ),
  ownPortUnavailable: (name: string, port: number, cause: unknown) =>
    setup(
      `Cannot listen on port ${port}, which belongs to the namespace '${name}' (${systemCode(cause)}). ` +
        `Free the port, or move the namespace with --namespace-port ${name}=PORT.`,
      cause,
    ),
  configRefused: (source: string, entity: string, reason: string) =>
    setup(
      `${printable(source)}: ${shown(entity)} cannot be applied. ${reason} ` +
        "Change the declaration back, or start without it and delete the entity.",
    ),
  storeFailed: (cause: unknown) =>
    setup(
      `The data cannot be read or written (${cause instanceof Error ? printable(cause.message) : cause}). ` +
        "Free some space and check the disk, or choose another folder with --data.",
      cause,
    ),
  serverFileUnwritable: (folder: string, cause: unknown) =>
    setup(
      `Cannot write to ${whole(folder)} (${systemCode(cause)}). Set BUSWAY_HOME to a folder that you can write.`,
      cause,
    ),
  stopTimedOut: (seconds: number) =>
    setup(`The stop was cut short after ${seconds} s. Every accepted message is stored; check the disk.`),
};

export const hostErrors = {
  namespaceUnavailable: (name: string) =>
    new BuswayError(
      "serverBusy",
      `The namespace '${name}' is being loaded or stopped. Please wait a moment and try again.`,
    ),
  stopping: () => new BuswayError("serverBusy", "Busway is stopping. Try again once it has started."),
  unknownNamespace: (name: string) =>
    notFound(`The namespace ${shown(name)} could not be found. 'busway namespace list' shows them all.`),
  namespaceExists: (name: string) =>
    new BuswayError("alreadyExists", `The namespace ${shown(name)} already exists. Choose another name.`),
  defaultNamespaceStays: (name: string) =>
    new BuswayError(
      "notAllowed",
      `'${name}' is the default namespace, which cannot be deleted. Delete its queues and topics instead.`,
    ),
  portUnavailable: (port: number, cause: unknown) =>
    argument(`Cannot listen on port ${port} (${systemCode(cause)}). Choose another, or 0 for a free one.`),
  unfitForTier: (entity: string, tier: string, reason: string) =>
    argument(`${shown(entity)} does not fit the '${tier}' tier. Change or delete it first. ${reason}`),
  tokenComesFromFile: (file: string) =>
    new BuswayError("notAllowed", `The admin token comes from ${whole(file)}. Write a new one to that file.`),
  wrongAdminToken: () =>
    new BuswayError("unauthorized", "The admin token is missing or wrong. Set BUSWAY_TOKEN to the server's."),
  foreignHost: (host: string) =>
    new BuswayError(
      "unauthorized",
      `This server does not answer to the name ${shown(host)}. Use its own address, or name it with --alias or --public-url.`,
    ),
  noRoute: () => notFound("The host API has no such operation. Check the path and the method."),
  badRequest: (reason: string) => argument(`The request cannot be read: ${printable(reason)}.`),
  requestTooLarge: (bytesMax: number) =>
    new BuswayError(
      "messageSizeExceeded",
      `The request is larger than ${bytesMax / 2 ** 20} MiB. Send a larger message with an SDK.`,
    ),
  entityNotFound: (kind: string, path: string) =>
    notFound(`The messaging entity ${shown(path)} could not be found: the namespace has no such ${kind}.`),
  nameIsFixed: (name: string) => argument(`${shown(name)} cannot be renamed. Create another, and delete it.`),
  purgeOfTopic: (name: string) =>
    argument(`${shown(name)} is a topic, whose messages wait in its subscriptions. Purge each of those.`),
  transfersStay: () =>
    argument("Transfer dead letters cannot be resubmitted. Receive them, and send them to their target."),
  ruleNotFound: (path: string, name: string) => notFound(`${shown(path)} has no rule ${shown(name)}.`),
  keyNotFound: (name: string) =>
    notFound(`There is no authorization rule ${shown(name)}. 'busway key list' shows them all.`),
  rootKeyStays: (name: string) =>
    new BuswayError("notAllowed", `${name} cannot be deleted. Rotate its keys instead.`),
};

export const commandErrors = {
  noServer: () =>
    setup("No Busway is running for this user. Start one with 'busway', or set BUSWAY_URL and BUSWAY_TOKEN."),
  severalServers: (urls: readonly string[]) =>
    setup(`Several servers are running: ${urls.join(", ")}. Choose one with BUSWAY_URL.`),
  badUrl: (text: string) =>
    setup(`BUSWAY_URL ${shown(text)} is not an address. Give one such as http://localhost:5672.`),
  plainUrl: (url: string) =>
    setup(`BUSWAY_URL ${shown(url)} would send the admin token unencrypted. Use https://.`),
  noToken: (url: string) =>
    setup(`No server of this user runs at ${shown(url)}, so its admin token is unknown. Set BUSWAY_TOKEN.`),
  unreachable: (url: string, cause: unknown) => {
    const code = systemCode(cause);
    const cure = /CERT|SIGNATURE/.test(code)
      ? "Check its certificate, and set NODE_EXTRA_CA_CERTS to the authority's file"
      : "Check that it is running, and BUSWAY_URL";
    return setup(`No answer from Busway at ${url} (${code}). ${cure}.`, cause);
  },
  notBusway: (url: string, status: number) =>
    setup(`${url} answered with status ${status}, but not as Busway does. Check BUSWAY_URL.`),
  usage: (text: string) =>
    argument(`${capitalized(text).replace(/[^.)]$|\w\)$/, "$&.")} Add --help for the usage.`),
  unexpected: (cause: unknown) =>
    new BuswayError("internal", `Unexpected failure: ${cause}. Please report it as a fault.`, { cause }),
  notPair: (flag: string, text: string) => argument(`${flag} takes NAME=VALUE, not ${shown(text)}.`),
  notCount: (text: string) => argument(`--count takes a whole number above zero, not ${shown(text)}.`),
  notWait: (text: string, secondsMax: number) =>
    argument(`--wait takes a number of seconds from 0 to ${secondsMax}, not ${shown(text)}.`),
  twoBodies: () => argument("The body is given twice. Give it as an argument or with --file."),
  noBody: () => argument("The body is missing. Give it as an argument, with --file or on standard input."),
  unreadableFile: (file: string, cause: unknown) =>
    setup(`Cannot read ${whole(file)} (${systemCode(cause)}). Check its path and permissions.`, cause),
  secretNeedsTerminal: () => argument("A token is printed only to a terminal or with --json. Add --json."),
  notJson: (flag: string) => argument(`${flag} takes a JSON object, such as '{"priority": 5}'.`),
  inputTooLarge: (bytesMax: number) =>
    argument(`The body is larger than ${bytesMax / 2 ** 20} MiB. Send a larger message with an SDK.`),
  cannotPrint: (cause: unknown) =>
    setup(`The output cannot be written (${systemCode(cause)}). Check where it is sent.`, cause),
  printedButKept: (reason: string) =>
    setup(`The last messages were printed but not removed, so they will be delivered again. ${reason}`),
};

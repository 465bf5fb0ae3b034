/** Refusals of `--emulator`, `--tier`, `--watch` and the image's options. */

import { systemCode } from "./access.ts";
import { BuswayError } from "./busway-error.ts";
import { printable, shown } from "./resources.ts";

const setup = (text: string, cause?: unknown) => new BuswayError("setup", printable(text), { cause });

export const emulatorErrors = {
  checksNothing: (flag: string) =>
    setup(`${flag} would protect nothing, since --emulator checks no credential. Leave one of them out.`),

  inCluster: () =>
    setup(
      "--emulator would open the cluster to anyone. Leave it out; the image does once it is given other arguments.",
    ),

  badHttpPort: (text: string) =>
    setup(`EMULATOR_HTTP_PORT is ${shown(text)}, which is not a port. Give a number from 1 to 65535.`),

  otherTierInTemplate: (name: string, inTemplate: string, asked: string) =>
    setup(
      `A template makes '${name}' ${inTemplate}, but --tier is ${asked}. Change its sku, or leave the flag out.`,
    ),

  nothingToWatch: () => setup("--watch has no file to watch. Name one with --config."),

  defaultNamespaceChanged: (source: string, name: string, running: string) =>
    setup(
      `${source}: The first namespace is '${name}', but '${running}' is running. Change it back, or restart.`,
    ),

  authorityNotExported: (file: string, cause: unknown) =>
    setup(
      `The certificate authority cannot be written to ${file} (${systemCode(cause)}). ` +
        "Give --export-ca a file in a folder that this user may write.",
      cause,
    ),

  unhealthy: (url: string) => setup(`${url} is not serving all of its namespaces. Its log says why.`),
};

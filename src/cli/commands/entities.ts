/** The commands for queues, topics and subscriptions. Their flags come from the table of properties. */

import type { Command } from "commander";
import type { EntityView } from "../../api/host/entity-routes.ts";
import {
  ENTITY_KINDS,
  ENTITY_PROPERTIES,
  ENTITY_STATUSES,
  type EntityKind,
} from "../../resources/properties.ts";
import { DEFAULT_RULE } from "../../rules/description.ts";
import type { Columns } from "../layout.ts";
import { addCollection } from "./collection.ts";
import { flagOf, given } from "./flags.ts";

const IDENTITY: Columns<EntityView> = { NAME: ({ name }) => name, STATUS: ({ status }) => status };
const BACKLOG: Columns<EntityView> = {
  ACTIVE: ({ counts }) => counts.active,
  "DEAD-LETTER": ({ counts }) => counts.deadLetter,
};
const HELD: Columns<EntityView> = {
  SCHEDULED: ({ counts }) => counts.scheduled,
  BYTES: ({ sizeInBytes }) => sizeInBytes,
};

const COLUMNS: Record<EntityKind, Columns<EntityView>> = {
  queue: { ...IDENTITY, ...BACKLOG, ...HELD },
  topic: { ...IDENTITY, SUBSCRIPTIONS: ({ subscriptionCount }) => subscriptionCount, ...HELD },
  subscription: { ...IDENTITY, ...BACKLOG },
};

export function addEntityCommands(program: Command): void {
  for (const kind of ENTITY_KINDS) {
    // An entity's keys are the business of `busway key`.
    const properties = ENTITY_PROPERTIES[kind].filter(({ type }) => type !== "authorizationRules");
    const names = properties.map(({ name }) => name);
    const values: Record<string, string> = {
      boolean: "[true|false]",
      integer: "<number>",
      duration: "<duration>",
      entityName: "<entity>",
      status: `<${ENTITY_STATUSES[kind].join("|")}>`,
    };

    addCollection<EntityView>(program, {
      noun: kind,
      parents: kind === "subscription" ? ["topic"] : [],
      columns: COLUMNS[kind],
      addOptions(command, verb) {
        for (const { name, type, help } of properties) {
          command.option(`${flagOf(name)} ${values[type] ?? "<text>"}`, help);
        }
        if (kind === "subscription" && verb === "create") {
          command.option("--sql <expression>", "take only the messages that match, from the start");
        }
        command.addHelpText("after", "\nA duration is ISO 8601, such as PT30S, PT5M or P14D.");
      },
      propertiesOf(command) {
        const { sql } = command.opts();
        const rules = sql === undefined ? undefined : [{ name: DEFAULT_RULE.name, filter: sql }];
        return { ...given(command, names), rules };
      },
    });
  }
}

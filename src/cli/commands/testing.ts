/** The test kit's commands. */

import type { Command } from "commander";
import type { ClockView, TestMessageView, TraceView } from "../../api/host/testing-routes.ts";
import type { FaultView, TraceEvent } from "../../api/kit/types.ts";
import { EVENT_KINDS, FAULT_KINDS, FAULT_OPERATIONS, WAIT_TIMEOUT_MS } from "../../broker/testing/terms.ts";
import { type Columns, sentence, table } from "../layout.ts";
import { addPropertyOptions, applicationProperties, collect, given, readJsonObject } from "./flags.ts";
import { call, commandInNamespace, pathIn, report, withQuery } from "./support.ts";

const TIMEOUT_HELP = `give up after this long, if not ${WAIT_TIMEOUT_MS / 1000}s`;

const FAULT_COLUMNS: Columns<FaultView> = {
  ID: ({ id }) => id,
  KIND: ({ kind }) => kind,
  ENTITY: ({ entity }) => entity ?? "(all)",
  HITS: ({ hits, count }) => (count === null ? hits : `${hits} of ${count}`),
  UNTIL: ({ until }) => until,
  ACTIVE: ({ isActive }) => (isActive ? "yes" : "no"),
  OPERATIONS: ({ operations }) => operations,
};

const FOUND_COLUMNS: Columns<TestMessageView> = {
  "MESSAGE ID": ({ messageId }) => messageId,
  ENTITY: ({ entity }) => entity,
  SEQUENCE: ({ sequenceNumber }) => sequenceNumber,
  "DEAD-LETTER REASON": ({ deadLetterReason }) => deadLetterReason,
};

export function addTestingCommands(program: Command): void {
  commandInNamespace(
    program,
    "reset",
    "delete every message and fault, while receivers stay attached",
  ).action((_options, command) =>
    report(command, call<{ reset: string }>("POST", pathIn(command, "reset")), ({ reset }) =>
      sentence(`Reset ${reset}.`),
    ),
  );
  addClock(program);
  addFaults(program);
  addWaits(program);

  commandInNamespace(
    program,
    "trace [message-id]",
    "show a message's life, or the latest events; needs --trace",
  )
    .option("--top <number>", "the latest so many events, if not 1,000")
    .action((messageId, { top }, command) =>
      report(
        command,
        call<TraceView>("GET", withQuery(pathIn(command, "trace"), { messageId, top })),
        (trace) => describeTrace(trace, messageId),
      ),
    );
}

function addClock(program: Command): void {
  const group = program.command("clock").description("show the brokers' clock, and advance a manual one");
  const describe = ({ now, isManual }: ClockView) => sentence(`${now} (${isManual ? "manual" : "real"})`);
  group
    .command("show", { isDefault: true })
    .description("show the time")
    .allowExcessArguments(false)
    .action((_options, command) => report(command, call<ClockView>("GET", "/clock"), describe));
  group
    .command("advance <duration>")
    .description("move on by 90s, 5m, 7d or PT1H30M, and return when all that fell due has happened")
    .action((duration, _options, command) =>
      report(command, call<ClockView>("POST", "/clock/advance", { duration }), describe),
    );
}

function addFaults(program: Command): void {
  const group = program.command("fault").description("add, list and remove faults; needs --faults");
  const describe = (faults: FaultView | FaultView[]) => table([faults].flat(), FAULT_COLUMNS);

  commandInNamespace(group, "add <kind>", `add one: ${FAULT_KINDS.join(", ")}`)
    .option("--entity <path>", "strike only this queue, topic or topic/Subscriptions/name")
    .option("--operation <name>", `strike only this: ${FAULT_OPERATIONS.join(", ")}; repeatable`, collect)
    .option("--count <number>", "strike so many times")
    .option("--for <duration>", "last this long by the brokers' clock, as in 30s")
    .option("--delay <duration>", "how long a delay holds each operation, as in 500ms")
    .action((kind, options, command) => {
      const spans = { durationMs: options.for, delayMs: options.delay };
      const body = { kind, ...given(command, ["entity", "operation", "count"]), ...spans };
      return report(command, call<FaultView>("POST", pathIn(command, "faults"), body), describe);
    });

  commandInNamespace(group, "list", "list them, with how often each has struck").action((_options, command) =>
    report(command, call<FaultView[]>("GET", pathIn(command, "faults")), describe),
  );

  commandInNamespace(group, "remove <id>", "remove one").action((id, _options, command) =>
    remove(command, id),
  );
  commandInNamespace(group, "clear", "remove all").action((_options, command) => remove(command));
}

function remove(command: Command, ...id: string[]): Promise<void> {
  return report(
    command,
    call<{ removed: number }>("DELETE", pathIn(command, "faults", ...id)),
    ({ removed }) => sentence(`Removed ${removed} ${removed === 1 ? "fault" : "faults"}.`),
  );
}

function addWaits(program: Command): void {
  const group = program
    .command("wait")
    .description("wait for a message, or until all is idle; needs --trace");

  const forEvent = commandInNamespace(
    group,
    "for <event> <entity>",
    `wait for one of: ${EVENT_KINDS.join(", ")}`,
    true,
  )
    .option("--message-id <id>", "a message with this id")
    .option("--correlation-id <id>", "a message with this correlation id")
    .option("--subject <text>", "a message with this subject")
    .option("--match <json>", `a message with these fields: '{"body": {"orderId": 7}}'`);
  addPropertyOptions(forEvent, "ask for")
    .option("--count <number>", "so many of them")
    .option("--timeout <duration>", TIMEOUT_HELP)
    .action((event, entity, { count, timeout }, command) => {
      // So that dead-lettered reads as deadLettered.
      const body = {
        event: event.replace("-", ""),
        entity,
        match: matchOf(command),
        count,
        timeoutMs: timeout,
      };
      return report(command, call<TestMessageView[]>("POST", pathIn(command, "wait"), body), (found) =>
        table(found, FOUND_COLUMNS),
      );
    });

  commandInNamespace(group, "idle [entity...]", "wait until no message is active or locked")
    .option("--quiet <duration>", "how long nothing must have happened, if not 50ms")
    .option("--timeout <duration>", TIMEOUT_HELP)
    .action((entities, { quiet, timeout }, command) => {
      const body = { entities, quietMs: quiet, timeoutMs: timeout };
      return report(command, call("POST", pathIn(command, "wait", "idle"), body), () => sentence("Idle."));
    });
}

function matchOf(command: Command): object | undefined {
  const properties = applicationProperties(command);
  const match = {
    ...readJsonObject("--match", command.opts().match ?? "{}"),
    ...given(command, ["messageId", "correlationId", "subject"]),
    ...(Object.keys(properties).length > 0 && { applicationProperties: properties }),
  };
  return Object.keys(match).length > 0 ? match : undefined;
}

function describeTrace({ events, forgotten }: TraceView, messageId: string | undefined): string {
  const columns: Columns<TraceEvent> = {
    TIME: ({ time }) => time,
    ...(messageId === undefined && { "MESSAGE ID": (event) => event.messageId }),
    ENTITY: ({ entity }) => entity,
    SEQUENCE: ({ sequenceNumber }) => sequenceNumber || undefined,
    "WHAT HAPPENED": ({ text }) => text,
  };
  const none =
    messageId === undefined ? "No message has moved." : `No message with the id ${messageId} has been seen.`;
  const note =
    forgotten > 0 ? sentence(`The namespace's oldest ${forgotten} events have been forgotten.`) : "";
  return (events.length > 0 ? table(events, columns) : sentence(none)) + note;
}

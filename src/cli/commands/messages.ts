import type { Command } from "commander";
import type { MessageView } from "../../api/host/message-json.ts";
import { MESSAGE_TEXT_FIELDS, MESSAGES_MAX, WAIT_MS_MAX } from "../../api/host/terms.ts";
import { commandErrors } from "../../errors/host.ts";
import { subscriptionPath } from "../../resources/paths.ts";
import type { Client } from "../client.ts";
import { type Columns, sentence, table } from "../layout.ts";
import { addPropertyOptions, applicationProperties, flagOf, given } from "./flags.ts";
import { call, commandInNamespace, connect, pathIn, report, wantsJson } from "./support.ts";

const SENT_OPTIONS = [...MESSAGE_TEXT_FIELDS, "timeToLive", "scheduledEnqueueTime"];
const PEEKED_BY_DEFAULT = 10;
const SHOWN_BODY_LENGTH_MAX = 60;

const COLUMNS: Columns<MessageView> = {
  SEQUENCE: ({ sequenceNumber }) => sequenceNumber,
  "MESSAGE ID": ({ messageId }) => messageId,
  STATE: ({ state }) => state,
  DELIVERIES: ({ deliveryCount }) => deliveryCount,
  ENQUEUED: ({ enqueuedTime }) => enqueuedTime,
  "DEAD-LETTER REASON": ({ applicationProperties }) => applicationProperties.DeadLetterReason,
  BODY: bodySummary,
};

export function addMessageCommands(program: Command): void {
  addSend(program);

  readingCommand(program, "peek", "look at messages without touching them")
    .option("--count <number>", "how many", readCount, PEEKED_BY_DEFAULT)
    .option("--from <sequence number>", "start here")
    .option("--session-id <id>", "of this session alone")
    .action((_entity, _options, command) =>
      report(
        command,
        (client) => peek(client, command),
        (rows) => table(rows, COLUMNS),
      ),
    );

  readingCommand(program, "receive", "print messages, and remove each once it is printed")
    .option("--count <number>", "how many at most", readCount, 1)
    .option("--wait <seconds>", "stop when none has come for this long", readWaitSeconds, 0)
    .option("--session-id <id>", "of this session")
    .action(async (_entity, { count, wait, sessionId }, command) => {
      const { receiveAndPrint } = await import("../receive.ts");
      const request = { path: messagesPath(command), count, waitMs: wait * 1000, sessionId };
      await receiveAndPrint(await connect(), request, wantsJson(command));
    });

  readingCommand(program, "purge", "delete the messages that are waiting").action(
    (_entity, _options, command) =>
      report(command, call<{ purged: number }>("POST", `${messagesPath(command)}/purge`), ({ purged }) =>
        sentence(`Purged ${messages(purged)}.`),
      ),
  );

  sourceCommand(program, "resubmit", "move dead letters back to their queue or subscription")
    .option("--count <number>", "the oldest so many, not all", readCount)
    .action((_entity, { count }, command) =>
      report(
        command,
        call<{ resubmitted: number }>("POST", `${messagesPath(command)}/resubmit`, { count }),
        ({ resubmitted }) => sentence(`Resubmitted ${messages(resubmitted)}.`),
      ),
    );
}

function addSend(program: Command): void {
  const command = commandInNamespace(program, "send <entity> [body]", "send a message to a queue or topic")
    .option("--file <file>", "take the body from this file; with neither, it is read from standard input")
    .option("--time-to-live <duration>", "in ISO 8601, such as PT5M")
    .option("--scheduled-enqueue-time <time>", "such as 2030-01-31T09:00:00Z");
  for (const field of MESSAGE_TEXT_FIELDS) command.option(`${flagOf(field)} <text>`, "set this property");

  addPropertyOptions(command, "set").action(async (entity, text, { file }) => {
    const { readBody } = await import("../message-body.ts");
    const properties = {
      ...given(command, SENT_OPTIONS),
      applicationProperties: applicationProperties(command),
    };
    const body = await readBody(text, file);
    const message = { ...properties, body: body.toString("base64"), bodyEncoding: "base64" };
    await report(command, call("POST", `${messagesPath(command)}/send`, message), () =>
      sentence(`Sent 1 message to ${entity}.`),
    );
  });
}

function sourceCommand(program: Command, verb: string, description: string): Command {
  const command = commandInNamespace(program, `${verb} <entity>`, description);
  return command.option("-s, --subscription <name>", "the subscription, if the entity is a topic");
}

function readingCommand(program: Command, verb: string, description: string): Command {
  return sourceCommand(program, verb, description).option("--dead-letter", "in the dead-letter queue");
}

function messagesPath(command: Command): string {
  const [name = ""] = command.args;
  const { subscription, deadLetter } = command.opts();
  const entity = subscription === undefined ? name : subscriptionPath(name, subscription);
  return pathIn(command, "messages", deadLetter ? `${entity}/$DeadLetterQueue` : entity);
}

async function peek(client: Client, command: Command): Promise<MessageView[]> {
  const { count, from, sessionId } = command.opts();
  const found: MessageView[] = [];
  for (let fromSequenceNumber = from; found.length < count; ) {
    const request = { count: Math.min(count - found.length, MESSAGES_MAX), fromSequenceNumber, sessionId };
    const page = await client.call<MessageView[]>("POST", `${messagesPath(command)}/peek`, request);
    const last = page.at(-1);
    if (!last) break;
    found.push(...page);
    fromSequenceNumber = String(BigInt(last.sequenceNumber) + 1n);
  }
  return found;
}

function readCount(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw commandErrors.notCount(text);
  return Number(text);
}

function readWaitSeconds(text: string): number {
  const secondsMax = WAIT_MS_MAX / 1000;
  if (!/^\d+$/.test(text) || Number(text) > secondsMax) throw commandErrors.notWait(text, secondsMax);
  return Number(text);
}

function bodySummary({ body, bodyEncoding }: MessageView): string {
  if (bodyEncoding === "base64") return `(${Buffer.byteLength(body, "base64")} bytes)`;
  return body.length > SHOWN_BODY_LENGTH_MAX ? `${body.slice(0, SHOWN_BODY_LENGTH_MAX)}...` : body;
}

function messages(count: number): string {
  return count === 1 ? "1 message" : `${count} messages`;
}

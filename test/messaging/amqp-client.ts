/** What the JavaScript SDK cannot do, done as the .NET and Java SDKs do it on the wire. */

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { parseServiceBusConnectionString } from "@azure/service-bus";
import rhea from "rhea";
import terminus from "rhea/lib/terminus.js";
import { onTestFinished, vi } from "vitest";

const { types } = rhea;
const Code = { coordinator: 0x30, declare: 0x31, discharge: 0x32, declared: 0x33, transactional: 0x34 };
const AMQP_VALUE_SECTION = Buffer.from([0x00, 0x53, 0x77]);
const BATCH_FORMAT = 0x80013700;
const TRANSFER_BYTES_MAX = 128;
const TRANSFER_STATE_FIELD = 7;
const OUTCOMES = { 36: "accepted", 37: "rejected", 38: "released", 39: "modified" };

const composite = (code, ...fields) => types.described(types.wrap_ulong(code), types.wrap_list(fields));
const inTransaction = (id, outcome = null) => composite(Code.transactional, types.wrap_binary(id), outcome);
const codeOf = (typed) => Number(typed?.descriptor?.value);
const errorOf = ({ condition, description }) => Object.assign(new Error(description), { code: condition });

/** rhea has no transactions, and complains of their types unless they are let through. */
function passTransactionTypes() {
  for (const [module, name] of [
    [terminus, "unwrap"],
    [rhea.message, "unwrap_outcome"],
  ]) {
    if (vi.isMockFunction(module[name])) continue;
    const unwrap = module[name];
    const isOurs = (typed) => Object.values(Code).includes(codeOf(typed));
    vi.spyOn(module, name).mockImplementation((typed) => (isOurs(typed) ? typed : unwrap(typed)));
  }
}

/** A refusal is thrown. Otherwise the outcome's name, or a new transaction's id. */
function resultOf(state) {
  if (state.error) throw errorOf(state.error);
  if (codeOf(state) === Code.declared) return state.value[0].value;
  if (codeOf(state) === Code.transactional) return `${OUTCOMES[codeOf(state.value[1])]} in the transaction`;
  return state.constructor.composite_type;
}

function answerTo(delivery) {
  return new Promise((resolve) => {
    delivery.onAnswer = resolve;
  }).then(resultOf);
}

async function opened(link) {
  const role = link.is_receiver() ? "receiver" : "sender";
  link.on("settled", ({ delivery }) => delivery.onAnswer?.(delivery.remote_state));
  const failed = once(link, `${role}_error`);
  await once(link, `${role}_open`);
  // A refusal is an attach without termini, and then a detach.
  if (!link.source?.address && !link.target?.address && codeOf(link.target) !== Code.coordinator) {
    await failed;
    throw errorOf(link.error);
  }
  return link;
}

/** One connection with one session. The options are rhea's. */
export async function useAmqp({ bus, connectionString }, options = {}) {
  passTransactionTypes();
  const { sharedAccessKeyName: username, sharedAccessKey: password } =
    parseServiceBusConnectionString(connectionString);
  const defaults = { host: "localhost", port: bus.port, username, password, reconnect: false };
  const connection = rhea.create_container().connect({ ...defaults, tcp_no_delay: true, ...options });
  connection.on("disconnected", () => {}).on("connection_error", () => {});
  onTestFinished(() => connection.close());
  await once(connection, "connection_open");
  const session = connection.create_session(options.session_buffer_size);
  session.begin();

  // rhea leaves no room in a full frame for the state that names a transaction.
  session.outgoing.compute_max_payload = () => connection.max_frame_size - TRANSFER_BYTES_MAX;
  const transactionOfTag = new Map();
  const output = session.output.bind(session);
  session.output = (frame, payload) => {
    const transactionId = transactionOfTag.get(frame.delivery_tag?.toString());
    // rhea's own setter for this field throws.
    if (transactionId) frame.value[TRANSFER_STATE_FIELD] = inTransaction(transactionId);
    output(frame, payload);
  };

  function transfer(link, message, transactionId, format = Buffer.isBuffer(message) ? 0 : undefined) {
    const tag = randomUUID().slice(0, 18);
    transactionOfTag.set(tag, transactionId);
    return answerTo(link.send(message, Buffer.from(tag), format));
  }

  async function sender(address, properties = undefined) {
    const link = await opened(session.open_sender({ target: { address }, properties }));
    function sendBatch(messages) {
      const body = rhea.message.data_sections(messages.map((one) => rhea.message.encode(one)));
      return transfer(link, rhea.message.encode({ body }), undefined, BATCH_FORMAT);
    }
    return {
      link,
      sendBatch,
      send: (message, transactionId = undefined) => transfer(link, message, transactionId),
    };
  }

  async function receiver(address, options = {}) {
    const settings = { source: { address }, credit_window: 0, autoaccept: false, rcv_settle_mode: 1 };
    const link = await opened(session.open_receiver({ ...settings, ...options }));
    async function next() {
      link.add_credit(1);
      const [{ message, delivery }] = await once(link, "message");
      const settle = (outcome, transactionId = undefined, fields = {}) => {
        const state = rhea.message[outcome](fields).described();
        delivery.update(false, transactionId ? inTransaction(transactionId, state) : state);
        return answerTo(delivery);
      };
      return { message, settle, lockToken: message.delivery_annotations?.["x-opt-lock-token"] };
    }
    return { link, next };
  }

  async function coordinator() {
    const link = session.open_sender({});
    link.local.attach.target = composite(Code.coordinator);
    await opened(link);
    function control(code, ...fields) {
      const writer = new types.Writer();
      writer.write(composite(code, ...fields));
      return transfer(link, Buffer.concat([AMQP_VALUE_SECTION, writer.toBuffer()]), undefined);
    }
    return {
      link,
      begin: () => control(Code.declare),
      commit: (id) => control(Code.discharge, types.wrap_binary(id), false),
      rollBack: (id) => control(Code.discharge, types.wrap_binary(id), true),
    };
  }

  /** Resolves to a function that calls one operation. */
  async function management(path) {
    const address = `${path}/$management`;
    const replyTo = randomUUID();
    const requests = await sender(address);
    const replies = await opened(
      session.open_receiver({ source: { address }, target: { address: replyTo } }),
    );
    return async (operation, body, transactionId = undefined) => {
      const application_properties = { operation: `com.microsoft:${operation}` };
      const request = { message_id: randomUUID(), reply_to: replyTo, application_properties, body };
      const [[{ message }]] = await Promise.all([
        once(replies, "message"),
        requests.send(request, transactionId),
      ]);
      const { statusCode, statusDescription, errorCondition } = message.application_properties;
      if (statusCode >= 400) throw errorOf({ condition: errorCondition, description: statusDescription });
      return { status: statusCode, ...message.body };
    };
  }

  return { connection, sender, receiver, coordinator, management };
}

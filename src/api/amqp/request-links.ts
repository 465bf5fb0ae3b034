import { Descriptor } from "../../amqp/codes.ts";
import { ACCEPTED, rejected } from "../../amqp/delivery-state.ts";
import { type IncomingDelivery, IncomingLink } from "../../amqp/incoming-link.ts";
import type { OutgoingLink, OutgoingMessage } from "../../amqp/outgoing-link.ts";
import { joinPayload, NO_CHUNKS } from "../../amqp/payload.ts";
import type { AnyLink } from "../../amqp/session.ts";
import { addressOf } from "../../amqp/terminus.ts";
import { type AmqpValue, asText, described, list, stringMap } from "../../amqp/values.ts";
import type { BuswayError } from "../../errors/busway-error.ts";
import { messagingErrors } from "../../errors/messaging.ts";
import { Message, PROPERTY_COUNT, Property } from "../../message/message.ts";
import type { NodeReply, RequestNode } from "./request-node.ts";

const CREDIT_WINDOW = 1024;
/** These bound what one connection's requests hold: those being served, and those that wait. */
const RUNNING_MAX = 64;
const HELD_REQUESTS_MAX = 16_384;
const HELD_MESSAGES_MAX = 2;
const HELD_BYTES_MIN = 4 * 1024 * 1024;
const NO_BYTES = Buffer.alloc(0);

interface Request {
  readonly node: RequestNode;
  readonly link: IncomingLink;
  readonly message: Message;
  readonly size: number;
  readonly transactionId: Buffer | undefined;
}

interface ReplyLink {
  readonly link: OutgoingLink;
  readonly nodeName: string;
  /** A request is served only when its reply can be sent, so a client that reads none costs little. */
  readonly waiting: Request[];
}

interface RequestClient {
  refusal(error: unknown): BuswayError;
  countRequest(address: string, refusal?: BuswayError): void;
  guarded(work: () => void): void;
}

/** One connection's request and reply links to one kind of node. */
export class RequestLinks {
  readonly #client: RequestClient;
  /** These lists are replaced whole, which takes less memory than a set. */
  readonly #bySession = new Map<object, readonly ReplyLink[]>();
  readonly #withWaiting = new Set<ReplyLink>();
  #running: readonly Promise<void>[] = [];
  #heldCount = 0;
  #heldBytes = 0;
  #nextTag = 0;

  constructor(client: RequestClient) {
    this.#client = client;
  }

  attach(link: AnyLink, node: RequestNode): void {
    if (link instanceof IncomingLink) {
      const onMessage = (delivery: IncomingDelivery) => this.#take(node, link, delivery);
      const { requestBytesMax, creditStep } = node;
      link.accept({ maxMessageSize: requestBytesMax, creditWindow: CREDIT_WINDOW, creditStep, onMessage });
      return;
    }
    const replyLink: ReplyLink = { link, nodeName: node.name, waiting: [] };
    this.#bySession.set(link.session, this.#repliesIn(link).concat(replyLink));
    link.whenClosed(() => {
      const others = this.#repliesIn(link).filter((other) => other !== replyLink);
      if (others.length === 0) this.#bySession.delete(link.session);
      else this.#bySession.set(link.session, others);
      this.#withWaiting.delete(replyLink);
      for (const request of replyLink.waiting) this.#finish(request);
    });
    link.accept({
      onReady: () => {
        this.#serveWaiting();
        link.finishDrain();
      },
    });
  }

  /** Undefined when no request is being served. */
  whenServed(): Promise<unknown> | undefined {
    return this.#running.length > 0 ? Promise.all(this.#running) : undefined;
  }

  #repliesIn({ session }: AnyLink): readonly ReplyLink[] {
    return this.#bySession.get(session) ?? [];
  }

  #take(node: RequestNode, link: IncomingLink, delivery: IncomingDelivery): void {
    const { id, size, state } = delivery;
    try {
      if (size > node.requestBytesMax) throw messagingErrors.messageTooLarge(size, node.requestBytesMax, id);
      const heldBytesMax = Math.max(node.requestBytesMax * HELD_MESSAGES_MAX, HELD_BYTES_MIN);
      if (this.#heldCount >= HELD_REQUESTS_MAX || this.#heldBytes > heldBytesMax)
        throw messagingErrors.tooManyRequests();
      // A copy, so that a small request that waits does not keep a whole read in memory.
      const bytes = delivery.chunks.length > 0 ? joinPayload(delivery) : Buffer.from(joinPayload(delivery));
      const message = new Message({ bytes, start: 0, end: bytes.length, chunks: NO_CHUNKS });
      const replyLink = this.#replyLinkOf(node, link, asText(message.property(Property.replyTo)));
      const transactionId = state?.kind === "transactional" ? state.transactionId : undefined;
      // Go waits for this before it reads the reply.
      link.confirm(
        delivery,
        transactionId ? { kind: "transactional", transactionId, outcome: ACCEPTED } : ACCEPTED,
      );
      replyLink.waiting.push({ node, link, message, size, transactionId });
      this.#withWaiting.add(replyLink);
      this.#heldCount++;
      this.#heldBytes += size;
    } catch (error) {
      const refusal = this.#client.refusal(error);
      this.#client.countRequest(node.name, refusal);
      if (delivery.isSettled) link.close(refusal);
      else link.settle(delivery, rejected(refusal));
    }
    this.#serveWaiting();
  }

  /** Depending on the SDK, `replyTo` is an address, a link's name, or absent. */
  #replyLinkOf(node: RequestNode, link: IncomingLink, replyTo: string | undefined): ReplyLink {
    const isAddressed = ({ link }: ReplyLink) =>
      replyTo !== undefined && addressOf(link.remote.target) === replyTo;
    const choose = (candidates: readonly ReplyLink[]) =>
      candidates.find((candidate) => candidate.nodeName === node.name && isAddressed(candidate)) ??
      candidates.find(isAddressed) ??
      candidates.find(({ link }) => link.remote.name === replyTo) ??
      candidates.find(({ nodeName }) => nodeName === node.name);
    const found = choose(this.#repliesIn(link)) ?? choose([...this.#bySession.values()].flat());
    if (!found) throw messagingErrors.noReplyLink();
    return found;
  }

  #serveWaiting(): void {
    for (const replyLink of this.#withWaiting) {
      const { link, waiting } = replyLink;
      while (this.#running.length < RUNNING_MAX && waiting.length > 0 && link.canSend()) {
        link.useCredit();
        this.#start(waiting.shift() as Request, link);
      }
      if (waiting.length === 0) this.#withWaiting.delete(replyLink);
    }
  }

  #start(request: Request, replyLink: OutgoingLink): void {
    const running = this.#answer(request).then((reply) => {
      this.#running = this.#running.filter((other) => other !== running);
      this.#client.guarded(() => {
        replyLink.send(reply, undefined, true);
        this.#finish(request);
        this.#serveWaiting();
      });
    });
    this.#running = this.#running.concat(running);
  }

  async #answer({ node, link, message, transactionId }: Request): Promise<OutgoingMessage> {
    let messageId: AmqpValue = null;
    let reply: NodeReply;
    try {
      messageId = message.property(Property.messageId);
      const properties = message.applicationProperties();
      reply = await node.handle({
        properties,
        body: message.bodyValue(),
        session: link.session,
        transactionId,
      });
      this.#client.countRequest(node.name);
    } catch (error) {
      const refusal = this.#client.refusal(error);
      this.#client.countRequest(node.name, refusal);
      reply = node.refusal(refusal);
    }
    const fields = Array<AmqpValue>(PROPERTY_COUNT).fill(null).with(Property.correlationId, messageId);
    const [bytes = NO_BYTES, ...chunks] = reply.body;
    return {
      tag: Buffer.from(String(this.#nextTag++)),
      encode(encoder) {
        encoder.value(described(Descriptor.properties, list(fields)));
        encoder.value(described(Descriptor.applicationProperties, stringMap(reply.properties)));
        return { bytes, start: 0, end: bytes.length, chunks };
      },
    };
  }

  #finish({ link, size }: Request): void {
    this.#heldCount--;
    this.#heldBytes -= size;
    link.freeCredit();
  }
}

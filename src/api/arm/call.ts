/** What a route is given, and what it gives back. */

import type { FastifyRequest } from "fastify";
import type { JsonObject } from "../../templates/language/values.ts";
import type { Management } from "../../templates/management/management.ts";
import type { Clock } from "../../time/clock.ts";
import type { HostAccess } from "../host/request.ts";

export interface ArmHost extends HostAccess {
  /** Rules the expiry of tokens. */
  readonly realClock: Clock;
  baseUrlOf(request: FastifyRequest): string;
}

/** The parts of a path that its route's pattern names. One that it does not name is empty. */
export interface Parts {
  readonly subscriptionId: string;
  readonly resourceGroup: string;
  readonly name: string;
  /** What the pattern's `*` stands for. */
  readonly rest: string;
}

export interface Call extends Parts {
  readonly host: ArmHost;
  readonly management: Management;
  /** As the client wrote it. */
  readonly url: URL;
  readonly body: JsonObject;
  readonly correlationId: string;
  /** Its name ignores case, and an empty value counts as none. */
  query(name: string): string | undefined;
}

export interface Answer {
  /** 200 if left out. */
  readonly status?: number;
  /** An object, or JSON text. */
  readonly body?: object | string;
  readonly warnings?: readonly string[];
}

/** A change as the activity log names it. */
export interface Operation {
  readonly resourceType: string;
  readonly path: string;
  readonly verb: string;
}

export interface Route {
  readonly method: "GET" | "HEAD" | "PUT" | "PATCH" | "POST" | "DELETE";
  /** Segments that ignore case, `:part` for any one segment, and at most one `*` for one or more. */
  readonly pattern: string;
  /** The route answers for a group that does not exist, too. */
  readonly makesGroup?: true;
  /** Present if the route changes something or reveals keys. Such calls take turns, and are logged. */
  operation?(parts: Parts): Operation;
  answer(call: Call): Answer | Promise<Answer>;
}

export const SUBSCRIPTION = "/subscriptions/:subscriptionId";
export const GROUP = `${SUBSCRIPTION}/resourceGroups/:resourceGroup`;

import type { AnyLink } from "../../amqp/session.ts";
import type { Terminus } from "../../amqp/terminus.ts";
import type { Address } from "../../resources/paths.ts";

/** A link that a client asks for. */
export interface LinkRequest {
  readonly link: AnyLink;
  /** Our end of it. */
  readonly terminus: Terminus | undefined;
  /** Bare; empty if it has no address. */
  readonly path: string;
  readonly address: Address | undefined;
}

/** Tells whether the link is of its kind, and then attaches it or throws its refusal. */
export type TakesLink<Context> = (client: Context, request: LinkRequest) => boolean;

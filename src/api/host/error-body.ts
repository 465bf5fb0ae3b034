import type { BuswayError, ErrorKind } from "../../errors/busway-error.ts";

export interface ErrorBody {
  readonly error: { readonly code: ErrorKind; readonly message: string };
}

/** How the host API and `--json` report a refusal. Azure's subcodes are for its SDKs, and are left out. */
export function errorBody(error: BuswayError): ErrorBody {
  const message = error.message.replace(/^SubCode=\d+\. /, "");
  return { error: { code: error.kind, message } };
}

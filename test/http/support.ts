import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { buffer } from "node:stream/consumers";
import { parseServiceBusConnectionString } from "@azure/service-bus";
import { ServiceBusAdministrationClient } from "service-bus-next";
import { signSas } from "../../src/auth/sas.ts";
import { useBusway } from "../support/busway.ts";

export const NO_RETRIES = { retryOptions: { maxRetries: 0 } };

/** A well-formed key that is the same for the same letter. */
export const keyOf = (letter) => Buffer.alloc(32, letter).toString("base64");

export function entry(name, inner = "") {
  return `<entry xmlns="http://www.w3.org/2005/Atom"><content type="application/xml">
    <${name} xmlns="http://schemas.microsoft.com/netservices/2010/10/servicebus/connect"
      xmlns:i="http://www.w3.org/2001/XMLSchema-instance">${inner}</${name}></content></entry>`;
}

/** A Busway, with raw HTTP calls that carry the root key's token unless they name another or `null`. */
export async function useHttp(options = {}) {
  const busway = await useBusway(options);
  const root = parseServiceBusConnectionString(busway.connectionString);
  const url = `http://${root.fullyQualifiedNamespace}`;

  const sas = (path = "", keyName = root.sharedAccessKeyName, key = root.sharedAccessKey) => {
    return signSas({ resource: `${url}/${path}`, keyName, key, expiresAtMs: Date.now() + 3_600_000 });
  };

  /** Leaves the body to the caller. */
  const open = (method, path, { token = sas(), headers = {} } = {}) => {
    const allHeaders = { ...(token && { Authorization: token }), ...headers };
    const request = httpRequest(`${url}/${path}`, { method, headers: allHeaders });
    const answer = once(request, "response").then(async ([response]) => {
      const body = await buffer(response);
      const { statusCode: status, headers, rawHeaders } = response;
      const broker = headers.brokerproperties && JSON.parse(headers.brokerproperties);
      return { status, headers, rawHeaders, broker, body, text: body.toString() };
    });
    return { request, answer };
  };

  const call = (method, path, options = {}) => {
    const { request, answer } = open(method, path.replace(`${url}/`, ""), options);
    // With a string, Node would write the headers in the body's encoding.
    request.end(options.body === undefined ? undefined : Buffer.from(options.body));
    return answer;
  };

  const admin = new ServiceBusAdministrationClient(busway.connectionString, NO_RETRIES);
  return { ...busway, url, sas, open, call, admin };
}

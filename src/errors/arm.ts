/** Refusals of Resource Manager's REST API. Tools act on the codes, so they are Azure's. */

import { BuswayError, type ErrorKind } from "./busway-error.ts";
import { oneOf, shown } from "./resources.ts";

export class ArmError extends BuswayError {
  readonly code: string;
  override readonly status: number;

  constructor(code: string, status: number, message: string, kind: ErrorKind = "argument") {
    super(kind, message);
    this.code = code;
    this.status = status;
  }
}

const invalid = (code: string, text: string) => new ArmError(code, 400, text);
const unauthorized = (code: string, text: string) => new ArmError(code, 401, text, "unauthorized");
const notFound = (code: string, text: string) => new ArmError(code, 404, text, "notFound");
const conflict = (code: string, text: string) => new ArmError(code, 409, text, "notAllowed");

export const armErrors = {
  noToken: () =>
    unauthorized(
      "AuthenticationFailed",
      "Authentication failed. Send 'Authorization: Bearer TOKEN', with the server's admin token.",
    ),
  wrongToken: () =>
    unauthorized(
      "InvalidAuthenticationToken",
      "The access token is invalid or has expired. Use the server's admin token, or sign in again with it.",
    ),
  wrongSecret: () =>
    unauthorized("invalid_client", "The client secret is wrong. Use the server's admin token as the secret."),
  otherGrant: () =>
    invalid(
      "unsupported_grant_type",
      "Sign in with a client secret: the grant must be 'client_credentials'.",
    ),

  noApiVersion: () =>
    invalid(
      "MissingApiVersionParameter",
      "The api-version query parameter (?api-version=) is required for all requests. Any date will do, such as 2024-01-01.",
    ),
  badApiVersion: (version: string) =>
    invalid(
      "InvalidApiVersionParameter",
      `The api-version ${shown(version)} is invalid. Write it as a date, such as 2024-01-01.`,
    ),
  badUrl: () =>
    invalid("InvalidRequestUri", "The request's path has a malformed escape. Write '%' as '%25'."),
  badContent: (cause: string) => invalid("InvalidRequestContent", cause),
  tooLarge: (bytesMax: number) =>
    new ArmError("RequestContentTooLarge", 413, `The request is larger than ${bytesMax / 2 ** 20} MiB.`),
  noRoute: (path: string) =>
    notFound("InvalidResourceType", `Busway's Resource Manager has nothing at ${shown(path)}.`),
  otherMethod: (method: string, allowed: readonly string[]) =>
    new ArmError("MethodNotAllowed", 405, `This path does not take ${method}. Use ${allowed.join(", ")}.`),
  otherProvider: (name: string, known: readonly string[]) =>
    notFound("InvalidResourceNamespace", `Busway has no provider ${shown(name)}. Use ${oneOf(known)}.`),

  badFilter: (rest: string) =>
    invalid(
      "InvalidFilter",
      `The $filter cannot be read at ${shown(rest)}. Write it as: Name eq 'value' and Other eq 'value'.`,
    ),
  otherClause: (clause: string, known: readonly string[]) =>
    invalid("InvalidFilter", `The $filter cannot have ${shown(clause)} here. Use ${oneOf(known)}.`),
  mixedAlternatives: () =>
    invalid("InvalidFilter", "In a $filter, 'or' can only join 'eq' clauses that have the same name."),
  badTimespan: (text: string) =>
    invalid(
      "BadRequest",
      `The timespan ${shown(text)} is invalid. Write START/END in ISO 8601, or a duration such as PT1H.`,
    ),

  noMetrics: (type: string) =>
    invalid(
      "BadRequest",
      `A '${type}' has no metrics of its own. Ask its namespace, with $filter=EntityName eq 'NAME'.`,
    ),

  noLocation: () => invalid("LocationRequired", "The location property is required for this definition."),
  groupNotFound: (name: string) =>
    notFound("ResourceGroupNotFound", `Resource group ${shown(name)} could not be found.`),
  groupMoved: (name: string, location: string) =>
    conflict(
      "InvalidResourceGroupLocation",
      `The resource group ${shown(name)} already exists in the location ${shown(location)}. Use that location.`,
    ),
  groupStays: (name: string) =>
    conflict(
      "ResourceGroupDeletionBlocked",
      `The resource group ${shown(name)} is the default namespace's, and cannot be deleted. Nothing was deleted.`,
    ),
  tooManyGroups: (max: number) =>
    conflict("ResourceGroupQuotaExceeded", `There can be at most ${max} resource groups. Delete one first.`),

  badDeploymentName: (name: string) =>
    invalid(
      "InvalidDeployment",
      `The deployment's name ${shown(name)} must have up to 64 letters, digits, hyphens, underscores, brackets and dots.`,
    ),
  invalidTemplate: (cause: string) =>
    invalid("InvalidTemplate", `Deployment template validation failed: ${cause}`),
  deploymentNotFound: (name: string) =>
    notFound("DeploymentNotFound", `Deployment ${shown(name)} could not be found.`),
  deploymentFinished: (name: string) =>
    conflict("DeploymentCannotBeCancelled", `The deployment ${shown(name)} has already succeeded.`),
};

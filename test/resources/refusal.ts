import { ResourceError } from "../../src/errors/resources.ts";

/** The refusal that `action` throws. Success, or any other error, fails the test. */
export function refusalOf(action: () => unknown): ResourceError {
  try {
    action();
  } catch (error) {
    if (error instanceof ResourceError) return error;
    throw error;
  }
  throw new Error("The input was accepted");
}

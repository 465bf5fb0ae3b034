export { OneAtATime } from "../time/one-at-a-time.ts";

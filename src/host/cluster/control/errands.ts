/** All that one node may ask of a namespace's owner. Each may be run twice, if the first answer is lost. */

import { autoscaleEvents } from "../../../api/arm/activity-events.ts";
import * as hostErrands from "../../../api/host/errands.ts";
import { viewSummary } from "../../../api/host/search-routes.ts";
import { entitiesForTier } from "../../../broker/refit.ts";
import { takeSnapshot } from "./snapshot.ts";

export const ERRANDS = new Map<string, unknown>(
  Object.entries({ ...hostErrands, autoscaleEvents, entitiesForTier, takeSnapshot, viewSummary }),
);

/** These bound the time and memory that a message can cost. A rule's own size is bounded by quotas. */
export const LIMITS = {
  selectorLength: 1024,
  /** Of a message id, session id or partition key that an action sets. */
  idLength: 128,

  nestingDepth: 128,
  likePatternLength: 1024,
  /** As long as one property may be. */
  builtTextLength: 32 * 1024,
  /** As much as all of a message's properties may take. */
  editBytes: 64 * 1024,
  /** Lets each of a topic's 2,000 SQL filters scan the largest property once. A step is about one character. */
  stepsPerMessage: 2048 * 32 * 1024,
  /** Smaller operations are not counted, so that others' costly rules cannot fail an ordinary one. */
  freeSteps: 1024,
} as const;

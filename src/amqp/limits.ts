/** What one connection may ask of the engine. */
export const limits = {
  frameBytesMax: 256 * 1024,
  /** Before the open frame. The standard's 512 bytes would not hold a bearer token sent through SASL. */
  handshakeBytesMax: 64 * 1024,
  nestingMax: 32,
  /** Built by one decoder. A value of one byte takes about `valueBytes` of memory. */
  valuesMax: 1024 * 1024,
  valueBytes: 64,
  channelMax: 4999,
  /** On the whole connection, refused ones included. A namespace's quota is lower, and refuses only the link. */
  linksMax: 20_000,
  /** Memory held by the attach frames of all the connection's links. */
  attachBytesMax: 32 * 1024 * 1024,
  /** What we advertise. We wait five times as long, since some clients fall silent between calls. */
  idleTimeoutMs: 120_000,
  silenceMsMax: 600_000,
  peerIdleTimeoutMsMin: 100,
  /** Messages that have begun to arrive and have not ended, on the whole connection. */
  partialBytesMax: 512 * 1024 * 1024,
  /** A message that spans frames is gathered in pieces of this size, which are never joined. */
  chunkBytes: 1024 * 1024,
  /** A session gets no more messages while it leaves this many unsettled. */
  unsettledMax: 256 * 1024,
  /** No transfer is written while this much output waits to be taken. */
  outputBytesMax: 1024 * 1024,
} as const;

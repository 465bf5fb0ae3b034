import { check } from "../model/violation.ts";
import { SESSION_IDS } from "../topology.ts";
import { pickMode, pickPlace, take } from "./deliveries.ts";
import { shownBy } from "./messages.ts";

const LINKS_MAX = 4;

/** A consumer that behaves towards the broker as an AMQP link does. */
class Link {
  readonly isDraining = false;
  credit = 0;
  receiver;
  session;
  lease;

  constructor(connection, place) {
    this.connection = connection;
    this.world = connection.world;
    this.place = place;
    this.mode = pickMode(this.world);
    this.endpoint = connection.endpoint(place.path);
  }

  get claim() {
    return { sessionId: this.session?.id, owner: this };
  }

  async attach(operation) {
    const { connection, endpoint, place } = this;
    const { random, model, tally } = this.world;
    if (place.hasSessions) {
      const { signal } = connection;
      const sessionId = random.pick([null, null, ...SESSION_IDS]);
      this.session = await endpoint.acceptSession({
        sessionId,
        owner: this,
        waitMs: random.below(20),
        signal,
      });
      this.lease = model.locks.lease(operation, this.session.shownUntilMs);
      model.locks.sessionGranted(`${place.path} ${this.session.id}`, this.lease, true);
      tally.add("session accepted");
      if (signal.aborted) return this.close();
    }
    this.receiver = (this.session ?? endpoint).receive(this);
    connection.links.add(this);
    this.grant();
  }

  grant() {
    this.credit += 1 + this.world.random.below(10);
    this.receiver.wake();
  }

  close() {
    this.connection.links.delete(this);
    if (this.lease) this.world.model.locks.endLease(this.lease);
    this.receiver?.close();
    this.session?.release();
  }

  wants() {
    return this.credit > 0;
  }

  deliver(delivery) {
    const { world, place, connection } = this;
    this.credit--;
    world.tally.add("delivery on a link");
    world.attempt(`deliver from ${place.path}`, [], (operation) => {
      const shown = shownBy(delivery);
      check(!this.session || shown.sessionId === this.session.id, "locks", shown.n, "is another session's");
      take(world, place, shown, operation, { lease: this.lease, link: this, raw: delivery.lock });
      return delivery.lock ? undefined : connection.broker.committed();
    });
  }

  onExhausted() {}

  onClosed({ kind }) {
    if (kind === "sessionLockLost") {
      const isEarly = this.world.model.locks.isLive(this.lease);
      this.world.guard(() => check(!isEarly, "locks", `Session ${this.session.id}`, "was taken away early"));
      this.world.tally.add("session lock expired");
    }
    this.close();
  }
}

export function attach(connection) {
  const { world, links } = connection;
  if (links.size >= LINKS_MAX) world.random.pick([...links]).close();
  const place = pickPlace(world);
  return world.attempt(`attach to ${place.path}`, [place.path], (operation) =>
    new Link(connection, place).attach(operation),
  );
}

export function grant({ world, links }) {
  world.random.pick([...links])?.grant();
}

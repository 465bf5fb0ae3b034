"""Started by run.js, which gives it a Busway with one queue for each scenario."""

import os
import unittest
import uuid

from proton import ConnectionException, Delivery, Described, Endpoint, Message, Terminus, Timeout
from proton import int32, symbol, timestamp, ulong
from proton.reactor import AtMostOnce, LinkOption
from proton.utils import BlockingConnection, LinkDetached

DECLARE, DISCHARGE, DECLARED, TRANSACTIONAL_STATE = 0x31, 0x32, 0x33, 0x34
ACCEPTED = Described(ulong(0x24), [])


class SettleSecond(LinkOption):
    def apply(self, link):
        link.rcv_settle_mode = link.RCV_SECOND


class Coordinator(LinkOption):
    def apply(self, link):
        link.target.type = Terminus.COORDINATOR


class Scenarios(unittest.TestCase):
    def connect(self, password=os.environ["BUSWAY_KEY"], **options):
        self.connection = BlockingConnection(
            os.environ["BUSWAY_URL"],
            user="RootManageSharedAccessKey",
            password=password,
            allowed_mechs="PLAIN",
            allow_insecure_mechs=True,
            timeout=10,
            **options,
        )
        self.addCleanup(self.connection.close)

    def send(self, address, *bodies):
        sender = self.connection.create_sender(address)
        for body in bodies:
            self.assertEqual(sender.send(Message(body=body)).remote_state, Delivery.ACCEPTED)
        sender.close()

    def confirmed(self, delivery, state):
        delivery.update(state)
        self.connection.wait(lambda: delivery.settled)
        delivery.settle()
        return delivery.remote_state

    def drain(self, receiver):
        receiver.link.drain(50)
        self.connection.wait(lambda: not receiver.link.draining() and not receiver.link.queued)
        return [receiver.fetcher.pop().body for _ in range(receiver.fetcher.has_message)]

    def test_a_wrong_key_is_refused(self):
        with self.assertRaisesRegex(ConnectionException, "unauthorized-access"):
            self.connect(password="wrong")

    def test_a_missing_entity_is_refused_and_the_connection_closes_in_order(self):
        self.connect()
        with self.assertRaisesRegex(LinkDetached, "amqp:not-found"):
            self.connection.create_sender("absent")
        inner = self.connection.conn
        inner.close()
        self.connection.wait(lambda: inner.state & Endpoint.REMOTE_CLOSED)
        self.assertIsNone(inner.remote_condition)

    def test_every_outcome(self):
        self.connect()
        self.send("outcomes", "twice returned", "dead", "deferred")
        receiver = self.connection.create_receiver("outcomes", credit=0, options=SettleSecond())
        for body, count, state in [
            ("twice returned", 0, Delivery.RELEASED),
            ("twice returned", 0, Delivery.MODIFIED),
            ("twice returned", 1, Delivery.ACCEPTED),
            ("dead", 0, Delivery.REJECTED),
            ("deferred", 0, Delivery.MODIFIED),
        ]:
            message = receiver.receive()
            self.assertEqual((message.body, message.delivery_count), (body, count))
            delivery = receiver.fetcher.unsettled.popleft()
            delivery.local.undeliverable = body == "deferred"
            self.assertEqual(self.confirmed(delivery, state), state)
        self.assertEqual(self.drain(receiver), [])
        self.assertEqual(self.connection.create_receiver("outcomes/$DeadLetterQueue").receive().body, "dead")

    def test_types_survive_receive_and_delete(self):
        self.connect()
        values = {"int": int32(-1), "ulong": ulong(2**64 - 1), "symbol": symbol("s"), "at": timestamp(5)}
        sent = Message(id=uuid.uuid4(), properties=values, body=[1.5, None, {"key": b"bytes"}])
        self.connection.create_sender("deleting").send(sent)
        receiver = self.connection.create_receiver("deleting", options=AtMostOnce())
        message = receiver.receive()
        self.assertEqual((message.id, message.body), (sent.id, sent.body))
        self.assertEqual(repr(message.properties), repr(values))
        self.assertEqual(message.annotations["x-opt-sequence-number"], 1)
        self.assertFalse(receiver.fetcher.unsettled)

    def test_a_drain_ends_the_credit(self):
        self.connect()
        self.send("drain", "one", "two")
        receiver = self.connection.create_receiver("drain", credit=0)
        self.assertEqual(self.drain(receiver), ["one", "two"])
        self.assertEqual(receiver.link.credit, 0)

    def test_a_message_spans_the_smallest_frames(self):
        self.connect(max_frame_size=512)
        body = os.urandom(600_000)
        self.send("large", body)
        self.assertEqual(self.connection.create_receiver("large").receive().body, body)

    def test_a_session_window_of_two_frames(self):
        self.connect(max_frame_size=1024)
        bodies = [os.urandom(1200) for _ in range(30)]
        self.send("window", *bodies)
        session = self.connection.conn.session()
        session.incoming_capacity = 2048
        session.open()
        link = session.receiver("narrow")
        link.source.address = "window"
        link.open()
        link.flow(len(bodies))
        for body in bodies:
            self.connection.wait(lambda: link.current and not link.current.partial)
            message = Message()
            message.decode(link.recv(link.current.pending))
            link.advance()
            self.assertEqual(message.body, body)

    def test_heartbeats_keep_an_idle_connection(self):
        self.connect(heartbeat=1)
        with self.assertRaises(Timeout):
            self.connection.wait(lambda: False, timeout=2.5)
        self.send("heartbeats", "still here")

    def test_transactions(self):
        self.connect()
        sender = self.connection.create_sender("transactions")
        receiver = self.connection.create_receiver("transactions", credit=0, options=SettleSecond())
        coordinator = self.connection.create_sender(None, options=Coordinator())

        def control(code, *fields):
            return coordinator.send(Message(body=Described(ulong(code), list(fields))))

        for body, fails in [("rolled back", True), ("committed", False)]:
            declared = control(DECLARE)
            self.assertEqual(declared.remote_state, DECLARED)
            [transaction] = declared.remote.data
            delivery = sender.link.send(Message(body=body))
            delivery.local.data = [transaction]
            self.assertEqual(self.confirmed(delivery, TRANSACTIONAL_STATE), TRANSACTIONAL_STATE)
            self.assertEqual(self.drain(receiver), [])
            self.assertEqual(control(DISCHARGE, transaction, fails).remote_state, Delivery.ACCEPTED)
        self.assertEqual(self.drain(receiver), ["committed"])

        [transaction] = control(DECLARE).remote.data
        delivery = receiver.fetcher.unsettled.popleft()
        delivery.local.data = [transaction, ACCEPTED]
        self.assertEqual(self.confirmed(delivery, TRANSACTIONAL_STATE), TRANSACTIONAL_STATE)
        self.assertEqual(control(DISCHARGE, transaction, False).remote_state, Delivery.ACCEPTED)


unittest.main()

"""What a scenario works with: its queue, clients that are closed after it, and checks."""

import os
from contextlib import contextmanager
from types import SimpleNamespace

from azure.servicebus import ServiceBusMessage

from flavours import awaitable

WAIT_SECONDS = 10


def setting(name):
    return os.environ[f"INTEROP_{name}"]


class Stage:
    def __init__(self, queue, flavour, opened):
        self.queue = queue
        self.flavour = flavour
        self._opened = opened
        self.connect()

    def connect(self, connection_string=None, **options):
        connection_string = connection_string or setting("CONNECTION_STRING")
        self.use(self.flavour.Client.from_connection_string(connection_string, **{"retry_total": 0, **options}))

    def use(self, client):
        self.client = awaitable(client)
        self._opened.push_async_callback(self.client.close)

    async def open(self, resource):
        return await self._opened.enter_async_context(resource)

    async def sender(self):
        return await self.open(self.client.get_queue_sender(self.queue))

    async def receiver(self, **options):
        return await self.open(self.client.get_queue_receiver(self.queue, **options))

    async def send(self, *bodies, **fields):
        async with self.client.get_queue_sender(self.queue) as sender:
            await sender.send_messages([ServiceBusMessage(body, **fields) for body in bodies])

    async def send_and_receive(self, message, **options):
        await (await self.sender()).send_messages(message)
        receiver = await self.receiver(**options)
        return receiver, await receive_one(receiver)


async def receive(receiver, count):
    messages = []
    while len(messages) < count:
        more = await receiver.receive_messages(count - len(messages), max_wait_time=WAIT_SECONDS)
        assert more, f"expected {count} messages, got {len(messages)}"
        messages += more
    return messages


async def receive_one(receiver):
    [message] = await receive(receiver, 1)
    return message


async def peek_all(receiver):
    return await receiver.peek_messages(250, sequence_number=1)


async def expect_empty(receiver):
    expect(bodies(await peek_all(receiver)), [])


def bodies(messages):
    return [str(message) for message in messages]


def expect(actual, expected):
    assert actual == expected, f"expected {expected!r:.300}, got {actual!r:.300}"


@contextmanager
def raises(expected):
    caught = SimpleNamespace()
    try:
        yield caught
    except expected as error:
        caught.error = error
        return
    raise AssertionError(f"expected {expected.__name__}, got no error")

import time
from contextlib import contextmanager

from azure.servicebus import ServiceBusMessage

from stage import expect_empty, receive

BODY = bytes(1024)


@contextmanager
def _figure(name, message_count):
    started_at = time.perf_counter()
    yield
    print(f"figure {name} {message_count / (time.perf_counter() - started_at):.0f}")


async def timing(stage):
    sender, receiver = await stage.sender(), await stage.receiver()
    for name, count, batch_size in (("batched", 2000, 100), ("single", 200, 1)):
        with _figure(f"send-{name}", count):
            for _ in range(count // batch_size):
                messages = [ServiceBusMessage(BODY) for _ in range(batch_size)]
                await sender.send_messages(messages if batch_size > 1 else messages[0])
        with _figure(f"receive-{name}", count):
            for _ in range(count // batch_size):
                for message in await receive(receiver, batch_size):
                    await receiver.complete_message(message)
    await expect_empty(receiver)

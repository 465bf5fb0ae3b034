import random
import uuid
from datetime import datetime, timedelta, timezone

from azure.servicebus import ServiceBusMessage, ServiceBusMessageState
from azure.servicebus.exceptions import MessagingEntityNotFoundError

from stage import bodies, expect, expect_empty, peek_all, raises, receive, receive_one


async def send(stage):
    fields = {
        "message_id": "id-1",
        "correlation_id": "correlation-1",
        "subject": "greeting",
        "content_type": "text/plain",
        "to": "there",
        "reply_to": "here",
        "reply_to_session_id": "replies",
        "time_to_live": timedelta(minutes=5),
    }
    _, message = await stage.send_and_receive(ServiceBusMessage("Grüße", **fields))
    expect(str(message), "Grüße")
    expect({name: getattr(message, name) for name in fields}, fields)
    expect(message.expires_at_utc - message.enqueued_time_utc, fields["time_to_live"])


async def send_batch(stage):
    sender = await stage.sender()
    batch = await sender.create_message_batch()
    sent = [str(index) for index in range(100)]
    for body in sent:
        batch.add_message(ServiceBusMessage(body))
    await sender.send_messages(batch)
    messages = await receive(await stage.receiver(), 100)
    expect(bodies(messages), sent)
    expect([message.sequence_number for message in messages], list(range(1, 101)))


async def send_properties(stage):
    sent = {"int": -7, "largest int": 2**31 - 1, "double": 1.5, "true": True, "uuid": uuid.uuid4(), "null": None}
    moment = datetime(2030, 1, 2, 3, 4, 5, tzinfo=timezone.utc)
    _, message = await stage.send_and_receive(
        ServiceBusMessage("", application_properties={**sent, "text": "é", "time": moment})
    )
    # The SDK gives text as bytes, and a timestamp as milliseconds.
    expected = {**sent, "text": "é".encode(), "time": int(moment.timestamp() * 1000)}
    expect(
        {name.decode(): (value, type(value)) for name, value in message.application_properties.items()},
        {name: (value, type(value)) for name, value in expected.items()},
    )


async def send_large(stage):
    body = random.Random(1).randbytes(2 * 1024 * 1024)
    _, message = await stage.send_and_receive(ServiceBusMessage(body))
    expect(b"".join(message.body), body)


async def schedule(stage):
    sender, receiver = await stage.sender(), await stage.receiver()
    due = datetime.now(timezone.utc).replace(microsecond=0) + timedelta(seconds=2)
    await sender.schedule_messages(ServiceBusMessage("later"), due)
    message = await receive_one(receiver)
    assert datetime.now(timezone.utc) >= due, "it arrived early"
    expect((str(message), message.scheduled_enqueue_time_utc), ("later", due))


async def schedule_cancel(stage):
    sender, receiver = await stage.sender(), await stage.receiver()
    numbers = await sender.schedule_messages(ServiceBusMessage("never"), datetime.now(timezone.utc) + timedelta(1))
    [peeked] = await peek_all(receiver)
    expect(([peeked.sequence_number], peeked.state), (numbers, ServiceBusMessageState.SCHEDULED))
    await sender.cancel_scheduled_messages(numbers)
    await expect_empty(receiver)


async def duplicates(stage):
    await stage.send("first", message_id="same")
    await stage.send("second", message_id="same")
    expect(bodies(await peek_all(await stage.receiver())), ["first"])


async def topic(stage):
    sender = await stage.open(stage.client.get_topic_sender("topic"))
    await sender.send_messages(ServiceBusMessage("urgent", application_properties={"priority": 9}))
    await sender.send_messages(ServiceBusMessage("sale", subject="sale", application_properties={"priority": 1}))
    for name, expected in {"all": ["urgent", "sale"], "sales": ["sale"], "urgent": ["urgent"]}.items():
        receiver = await stage.open(stage.client.get_subscription_receiver("topic", name))
        messages = await receive(receiver, len(expected))
        expect(bodies(messages), expected)
        expect(bodies(await peek_all(receiver)), expected)
        expect(messages[0].application_properties.get(b"routed"), b"yes" if name == "urgent" else None)
    with raises(MessagingEntityNotFoundError):
        await stage.open(stage.client.get_subscription_receiver("topic", "none"))

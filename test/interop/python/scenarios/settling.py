import asyncio

from azure.servicebus import ServiceBusMessage, ServiceBusMessageState, ServiceBusReceiveMode, ServiceBusSubQueue

from stage import bodies, expect, expect_empty, receive, receive_one


async def complete(stage):
    receiver, message = await stage.send_and_receive(ServiceBusMessage("done"))
    await receiver.complete_message(message)
    await expect_empty(receiver)


async def abandon(stage):
    receiver, message = await stage.send_and_receive(ServiceBusMessage("again"))
    await receiver.abandon_message(message)
    again = await receive_one(receiver)
    expect((str(again), message.delivery_count, again.delivery_count), ("again", 0, 1))


async def dead_letter(stage):
    receiver, message = await stage.send_and_receive(ServiceBusMessage("bad"))
    await receiver.dead_letter_message(message, reason="Unreadable", error_description="Not JSON")
    await expect_empty(receiver)
    dead = await receive_one(await stage.receiver(sub_queue=ServiceBusSubQueue.DEAD_LETTER))
    expect((str(dead), dead.dead_letter_reason, dead.dead_letter_error_description), ("bad", "Unreadable", "Not JSON"))


async def defer(stage):
    receiver, message = await stage.send_and_receive(ServiceBusMessage("later"))
    await receiver.defer_message(message)
    [deferred] = await receiver.receive_deferred_messages(message.sequence_number)
    expect((str(deferred), deferred.state), ("later", ServiceBusMessageState.DEFERRED))
    await receiver.complete_message(deferred)
    await expect_empty(receiver)


async def renew_lock(stage):
    receiver, message = await stage.send_and_receive(ServiceBusMessage("slow"))
    before = message.locked_until_utc
    await asyncio.sleep(0.05)
    assert await receiver.renew_message_lock(message) > before, "the lock's end did not move"


async def peek(stage):
    await stage.send("a", "b", "c")
    receiver = await stage.receiver()
    expect([bodies(await receiver.peek_messages(2)) for _ in range(3)], [["a", "b"], ["c"], []])
    expect([message.delivery_count for message in await receive(receiver, 3)], [0, 0, 0])


async def receive_and_delete(stage):
    mode = ServiceBusReceiveMode.RECEIVE_AND_DELETE
    receiver, message = await stage.send_and_receive(ServiceBusMessage("once"), receive_mode=mode)
    expect(str(message), "once")
    await expect_empty(receiver)

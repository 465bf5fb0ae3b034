import asyncio
from datetime import datetime, timezone

from azure.servicebus import ServiceBusMessage
from azure.servicebus.exceptions import (
    MessageLockLostError,
    MessageSizeExceededError,
    ServiceBusAuthenticationError,
)

from stage import expect, raises, setting


async def error_missing_entity(stage):
    # As against Azure, a missing queue is reported for its token, which this SDK takes for a failure to sign in.
    with raises(ServiceBusAuthenticationError) as caught:
        await stage.send("lost")
    expect(caught.error.inner_exception.status_code, 404)


async def error_wrong_key(stage):
    stage.connect(setting("WRONG_KEY_CONNECTION_STRING"))
    with raises(ServiceBusAuthenticationError):
        await stage.send("refused")


async def error_lock_lost(stage):
    receiver, message = await stage.send_and_receive(ServiceBusMessage("slow"))
    await asyncio.sleep((message.locked_until_utc - datetime.now(timezone.utc)).total_seconds() + 0.3)
    # The SDK refuses to settle an expired lock by itself, but leaves a renewal to the server.
    with raises(MessageLockLostError):
        await receiver.renew_message_lock(message)


async def error_too_large(stage):
    sender = await stage.sender()
    with raises(MessageSizeExceededError):
        await sender.send_messages(ServiceBusMessage(bytes(2 * 1024 * 1024)))

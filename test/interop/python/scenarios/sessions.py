import asyncio

from azure.servicebus import NEXT_AVAILABLE_SESSION
from azure.servicebus.exceptions import SessionCannotBeLockedError

from stage import WAIT_SECONDS, bodies, expect, peek_all, raises, receive


async def session_named(stage):
    await stage.send("other", session_id="b")
    await stage.send("1", "2", "3", session_id="a")
    receiver = await stage.receiver(session_id="a")
    expect(bodies(await receive(receiver, 3)), ["1", "2", "3"])
    expect(bodies(await peek_all(receiver)), ["1", "2", "3"])
    with raises(SessionCannotBeLockedError):
        await stage.receiver(session_id="a")


async def session_next(stage):
    for session_id in "ab":
        await stage.send(f"for {session_id}", session_id=session_id)
    expect(sorted([name async for name in stage.client.list_queue_sessions(stage.queue)]), ["a", "b"])
    found = {}
    for _ in range(2):
        receiver = await stage.receiver(session_id=NEXT_AVAILABLE_SESSION, max_wait_time=WAIT_SECONDS)
        async for message in receiver:
            found[receiver.session.session_id] = str(message)
            break
    expect(found, {"a": "for a", "b": "for b"})


async def session_state(stage):
    async with stage.client.get_queue_receiver(stage.queue, session_id="a") as first:
        expect(await first.session.get_state(), None)
        await first.session.set_state(b"\x00step 2")
    second = await stage.receiver(session_id="a")
    expect(await second.session.get_state(), b"\x00step 2")


async def session_renew(stage):
    session = (await stage.receiver(session_id="a")).session
    before = session.locked_until_utc
    await asyncio.sleep(0.05)
    assert await session.renew_lock() > before, "the lock's end did not move"

import time
import urllib.request

from azure.core.credentials import AccessToken
from azure.servicebus import ServiceBusMessage, TransportType

from stage import bodies, expect, expect_empty, receive, setting


def _tls_options(transport_type):
    """With TLS the SDK ignores the endpoint's port, and takes only a custom endpoint's."""
    return {
        "custom_endpoint_address": f"sb://{setting('HOST')}:{setting('PORT')}",
        "connection_verify": setting("CA_FILE"),
        "transport_type": transport_type,
    }


async def _there_and_back(stage):
    receiver, message = await stage.send_and_receive(ServiceBusMessage("there and back"))
    expect(str(message), "there and back")
    await receiver.complete_message(message)
    await expect_empty(receiver)


async def tls(stage):
    stage.connect(setting("TLS_CONNECTION_STRING"), **_tls_options(TransportType.Amqp))
    await _there_and_back(stage)


async def websocket(stage):
    stage.connect(setting("TLS_CONNECTION_STRING"), **_tls_options(TransportType.AmqpOverWebsocket))
    await _there_and_back(stage)


async def token_credential(stage):
    credential = stage.flavour.credential(AccessToken(setting("TOKEN"), int(time.time()) + 3000))
    stage.use(stage.flavour.Client(setting("HOST"), credential, retry_total=0, **_tls_options(TransportType.Amqp)))
    await _there_and_back(stage)


async def restart(stage):
    stage.connect(retry_total=5, retry_backoff_factor=0.2)
    sender, receiver = await stage.sender(), await stage.receiver()
    await sender.send_messages(ServiceBusMessage("before"))
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    direct.open(setting("RESTART_URL"), data=b"").close()
    await sender.send_messages(ServiceBusMessage("after"))
    messages = await receive(receiver, 2)
    expect(bodies(messages), ["before", "after"])
    for message in messages:
        await receiver.complete_message(message)
    await expect_empty(receiver)

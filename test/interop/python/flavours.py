"""The SDK's two sets of clients behind one interface, so that each scenario is written once."""

import inspect
from types import SimpleNamespace

from azure import servicebus
from azure.core.paging import ItemPaged
from azure.servicebus import aio, management
from azure.servicebus.aio import management as aio_management

ASYNC_TWINS = {
    servicebus.ServiceBusClient: aio.ServiceBusClient,
    servicebus.ServiceBusSender: aio.ServiceBusSender,
    servicebus.ServiceBusReceiver: aio.ServiceBusReceiver,
    servicebus.ServiceBusSession: aio.ServiceBusSession,
    management.ServiceBusAdministrationClient: aio_management.ServiceBusAdministrationClient,
}


class Blocking:
    """A synchronous object that is awaited wherever its asynchronous twin is."""

    def __init__(self, inner):
        self._inner = inner

    def __getattr__(self, name):
        member = getattr(self._inner, name)
        if not callable(member):
            return awaitable(member)

        def call(*arguments, **options):
            return awaitable(member(*arguments, **options))

        async def call_async(*arguments, **options):
            return call(*arguments, **options)

        twin = getattr(ASYNC_TWINS[type(self._inner)], name)
        return call_async if inspect.iscoroutinefunction(twin) else call

    async def __aenter__(self):
        self._inner.__enter__()
        return self

    async def __aexit__(self, *error):
        self._inner.__exit__(*error)

    async def __aiter__(self):
        for item in self._inner:
            yield item


def awaitable(value):
    return Blocking(value) if isinstance(value, (*ASYNC_TWINS, ItemPaged)) else value


def async_credential(token):
    async def get_token(*_scopes, **_options):
        return token

    return SimpleNamespace(get_token=get_token)


FLAVOURS = {
    "sync": SimpleNamespace(
        Client=servicebus.ServiceBusClient,
        AdministrationClient=management.ServiceBusAdministrationClient,
        credential=lambda token: SimpleNamespace(get_token=lambda *_scopes, **_options: token),
    ),
    "async": SimpleNamespace(
        Client=aio.ServiceBusClient,
        AdministrationClient=aio_management.ServiceBusAdministrationClient,
        credential=async_credential,
    ),
}

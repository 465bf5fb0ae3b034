"""What the suite expects of the pytest plugins in Microsoft's repository."""

import asyncio
import inspect

import pytest


def pytest_configure(config):
    config.addinivalue_line("markers", "uses_service: has a preparer")
    config.addinivalue_line("markers", "asyncio: is a coroutine")


@pytest.fixture(scope="session")
def test_proxy():
    """Nothing is recorded or played back."""


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    if not inspect.iscoroutinefunction(test):
        return None
    names = inspect.signature(test).parameters
    asyncio.run(test(**{name: value for name, value in pyfuncitem.funcargs.items() if name in names}))
    return True

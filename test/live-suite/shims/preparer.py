"""A preparer is a decorator that makes a resource and hands it to the test as keyword arguments."""

import functools
import inspect

import pytest


def preparer(prepare):
    """`prepare` takes what earlier preparers made and this one's options, and returns further arguments."""

    def with_options(*_, **options):
        return lambda test: _wrap(test, lambda made: {**made, **prepare(made, **options)})

    return with_options


def _wrap(test, prepare):
    signature = inspect.signature(test)
    parameters = signature.parameters.values()
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)

    def call(self, **made):
        return test(self, **{k: v for k, v in prepare(made).items() if takes_any or k in signature.parameters})

    async def call_async(self, **made):
        return await call(self, **made)

    wrapper = functools.wraps(test)(call_async if inspect.iscoroutinefunction(test) else call)
    # pytest would look for a fixture for each of these.
    wrapper.__signature__ = signature.replace(
        parameters=[parameter for parameter in parameters if not parameter.name.startswith("servicebus_")]
    )
    return pytest.mark.uses_service(wrapper)

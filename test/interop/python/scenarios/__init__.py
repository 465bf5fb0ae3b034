"""Each scenario is the coroutine function that is named after it, with underscores for dashes."""

import inspect

from . import administration, connecting, errors, sending, sessions, settling, timing

SCENARIOS = {
    name.replace("_", "-"): function
    for module in (administration, connecting, errors, sending, sessions, settling, timing)
    for name, function in inspect.getmembers(module, inspect.iscoroutinefunction)
    if function.__module__ == module.__name__
}

UNOFFERED = {
    "processor": "The SDK has no processors.",
    "session-processor": "The SDK has no processors.",
    "rule-manager": "The SDK manages rules only through its administration client.",
    "transaction": "The SDK has no transactions.",
    "transaction-cross-entity": "The SDK has no transactions.",
}

"""Runs the scenarios through the SDK's synchronous or asynchronous clients."""

import asyncio
import os
import sys
import traceback
from contextlib import AsyncExitStack

from azure.servicebus import __version__

from flavours import FLAVOURS
from scenarios import SCENARIOS, UNOFFERED
from stage import Stage


async def run(scenario_id, flavour):
    if scenario_id in UNOFFERED:
        return f"unoffered {scenario_id} {UNOFFERED[scenario_id]}"
    try:
        async with AsyncExitStack() as opened:
            await SCENARIOS[scenario_id](Stage(scenario_id, flavour, opened))
    except Exception as error:
        traceback.print_exc()
        return f"failed {scenario_id} {' '.join(repr(error).split())}"
    return f"passed {scenario_id}"


async def main():
    flavour = FLAVOURS[sys.argv[1]]
    print(f"sdk azure-servicebus {__version__}")
    for scenario_id in os.environ["INTEROP_SCENARIOS"].split(","):
        print(await run(scenario_id, flavour), flush=True)


asyncio.run(main())

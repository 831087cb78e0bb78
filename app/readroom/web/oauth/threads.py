"""The threads of the OAuth routes. Anyone may call those, so they share none with callers who have a token."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_THREADS = ThreadPoolExecutor(2, thread_name_prefix="oauth")


async def in_thread(call: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, call, *arguments)

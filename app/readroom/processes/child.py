"""The main loop of a child process: take a job, run it, send back the result."""

import contextlib
import gc
import importlib
import os
import pickle
import resource
import signal
import socket
import sys
from multiprocessing.connection import Connection

from readroom.errors import ChildFailure, Refusal, TooLarge, explain, trace_of

MAX_DESCRIPTORS = 4


def _run(request: bytes, descriptors: list[int]) -> object:
    try:
        job, arguments, seconds = pickle.loads(request)
        # The parent enforces the time limit. This ends a stuck child whose parent has died.
        signal.alarm(int(seconds) + 5)
        return job(*descriptors, *arguments)
    except Refusal as refusal:
        return refusal
    except OSError as error:
        return explain(error, "finish the call")
    except MemoryError:
        return TooLarge("The file needs more memory than one call may use.")
    except Exception as error:
        return ChildFailure(trace_of(error))
    finally:
        signal.alarm(0)
        for descriptor in descriptors:
            os.close(descriptor)


def main() -> None:
    descriptor, memory, module = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    os.nice(5)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError, OSError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    importlib.import_module(module)
    gc.freeze()
    with socket.socket(fileno=os.dup(descriptor)) as channel, contextlib.suppress(EOFError, ConnectionError):
        connection = Connection(descriptor)
        while True:
            _, descriptors, _, _ = socket.recv_fds(channel, 1, MAX_DESCRIPTORS)
            connection.send(_run(connection.recv_bytes(), descriptors))


if __name__ == "__main__":
    main()

"""The main loop of a child process: take a job, run it, send back the result."""

import contextlib
import gc
import importlib
import os
import resource
import signal
import socket
import sys

from readroom.errors import ChildFailure, Refusal, TooLarge, explain, trace_of
from readroom.processes import channels
from readroom.processes.channels import Channel, Job


def _run(job: Job, descriptors: list[int]) -> object:
    try:
        # The parent enforces the time limit. This ends a stuck child whose parent has died.
        signal.alarm(int(job.seconds) + 5)
        return job.function(*descriptors, *job.arguments)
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
    parent = channels.parent = Channel(socket.socket(fileno=descriptor))
    with contextlib.closing(parent), contextlib.suppress(EOFError, ConnectionError):
        while True:
            parent.send(_run(*parent.receive()))


if __name__ == "__main__":
    main()

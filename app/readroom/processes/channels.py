"""Messages and open files between a serving process and its child."""

import os
import signal
import socket
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any, NamedTuple, TypeVar, cast

T = TypeVar("T")

MAX_DESCRIPTORS = 250  # Linux passes 253 in one message.


class Job(NamedTuple):
    """A call of `function(*descriptors, *arguments)`."""

    function: Callable[..., object]
    arguments: Sequence[object]
    seconds: float = 0


class Channel:
    def __init__(self, connected: socket.socket) -> None:
        connected.set_inheritable(False)
        self.socket = connected
        self._connection = Connection(os.dup(connected.fileno()))

    def send(self, message: object, descriptors: Sequence[int] = ()) -> None:
        socket.send_fds(self.socket, [b"."], descriptors)
        self._connection.send(message)

    def receive(self) -> tuple[Any, list[int]]:
        """The receiver closes the descriptors."""
        _, descriptors, _, _ = socket.recv_fds(self.socket, 1, MAX_DESCRIPTORS)
        return self._connection.recv(), descriptors

    def close(self) -> None:
        self._connection.close()
        self.socket.close()


parent: Channel | None = None  # Set in a child.


def in_server(function: Callable[..., T], *arguments: object, descriptors: Sequence[int] = ()) -> T:
    """Call a function in the serving process. A child asks for that, since it may start no children of its own."""
    if parent is None:
        return function(*descriptors, *arguments)
    seconds_left = signal.alarm(0)
    parent.send(Job(function, arguments), descriptors)
    result, _ = parent.receive()
    signal.alarm(seconds_left)
    if isinstance(result, Exception):
        raise result
    return cast(T, result)

"""Runs `python -m readroom ...`, given as its arguments, with 127.0.0.1 taken for a public address.

The server has no setting that does this. Names under .test are resolved here.
"""

import runpy
import socket
import sys

from readroom.web.oauth import fetching

_look_up = socket.getaddrinfo
_ADDRESSES = {b"documents.test": ["127.0.0.1", "127.0.0.1"], b"other.test": ["127.0.0.1"], b"absent.test": []}


def _getaddrinfo(host, *arguments, **options):
    if host not in _ADDRESSES:
        return _look_up(host, *arguments, **options)
    if not _ADDRESSES[host]:
        raise socket.gaierror
    return [(0, 0, 0, "", (address, 0)) for address in _ADDRESSES[host]]


socket.getaddrinfo = _getaddrinfo
fetching.is_public = lambda address: address == "127.0.0.1"
sys.argv = sys.argv[3:]
runpy.run_module("readroom", run_name="__main__")

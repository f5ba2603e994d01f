"""Listening on a port."""

import errno
import os
import socket

import uvicorn
from fastapi import FastAPI

from byname.errors import BynameError
from byname.web.access import Access

# Requests that are under way get this long to finish after Ctrl-C.
GRACE_SECONDS = 2


def listen(host: str, port: int) -> socket.socket:
    """A socket that queues visitors from now on. Port 0 is any free one."""
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BynameError(
                f"Port {port} is in use. Choose another with --port, or any free one with --port 0."
            ) from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise BynameError(
            f"Cannot listen on {host}, port {port} ({cause}). Check --host and --port."
        ) from None
    # Without this an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket, access: Access) -> str:
    """What to open in a browser on this computer."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/" + (
        f"?token={access.token}" if access.token else ""
    )


def server_for(app: FastAPI) -> uvicorn.Server:
    """Requests are not logged, as their addresses hold names."""
    return uvicorn.Server(
        uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
    )

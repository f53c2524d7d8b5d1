"""Carries connections from ports of a check's own loopback to the same ports of the machine's."""

import asyncio
import socket
import tempfile
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial

_LOOPBACK = ("127.0.0.1", "::1")


@contextmanager
def relay(ports: Collection[int]) -> Iterator[str]:
    """Gives the address to which `inside/listen.py` hands its sockets. A socket stays in the network that made it."""
    # TMPDIR may be too long for a socket's address.
    with (
        tempfile.TemporaryDirectory(prefix="geness-ports-", dir="/tmp") as folder,
        socket.socket(socket.AF_UNIX) as door,
    ):
        door.bind(address := f"{folder}/door")
        door.listen(socket.SOMAXCONN)
        door.setblocking(False)
        loop, is_over = asyncio.new_event_loop(), asyncio.Event()
        thread = threading.Thread(target=_run, args=(loop, door, ports, is_over), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            loop.call_soon_threadsafe(is_over.set)
            thread.join()


def _run(loop: asyncio.AbstractEventLoop, door: socket.socket, ports: Collection[int], is_over: asyncio.Event) -> None:
    # A connection that breaks is the check's business, and nothing to print.
    loop.set_exception_handler(lambda *_: None)
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        taking = loop.create_task(_take_listeners(door, ports))
        runner.run(is_over.wait())
        taking.cancel()


async def _take_listeners(door: socket.socket, ports: Collection[int]) -> None:
    servers = []
    try:
        while True:
            inside, _ = await asyncio.get_running_loop().sock_accept(door)
            with inside, suppress(OSError, ValueError, IndexError):
                inside.settimeout(5)
                listener = socket.socket(fileno=socket.recv_fds(inside, 1, 1)[1][0])
                host, port = listener.getsockname()[:2]
                if host in _LOOPBACK and port in ports:
                    carry = partial(_carry, host, port)
                    servers.append(await asyncio.start_server(carry, sock=listener, backlog=socket.SOMAXCONN))
                else:
                    listener.close()
    finally:
        for server in servers:
            server.close()


async def _carry(host: str, port: int, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        # The check may have taken `localhost` for the one address on which the server does not listen.
        for address in sorted(_LOOPBACK, key=host.__ne__):
            try:
                answers, server = await asyncio.open_connection(address, port)
            except OSError:
                continue
            try:
                await asyncio.gather(_copy(reader, server), _copy(answers, writer))
            finally:
                server.close()
            return
    finally:
        writer.close()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while chunk := await reader.read(65536):
            writer.write(chunk)
            await writer.drain()
        writer.write_eof()
    except OSError:
        writer.close()

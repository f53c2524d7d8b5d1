"""Listens on ports of the check's own loopback, hands the sockets to Geness outside, and becomes the check."""

import os
import signal
import socket
import sys


def hand_over(address: str, ports: list[int]) -> None:
    for port in ports:
        for family, host in ((socket.AF_INET, "127.0.0.1"), (socket.AF_INET6, "::1")):
            try:
                listener = socket.create_server((host, port), family=family, backlog=socket.SOMAXCONN)
            except OSError as error:
                if family is socket.AF_INET6:
                    continue
                sys.exit(f"port {port} cannot be opened ({error.strerror})")
            with listener, socket.socket(socket.AF_UNIX) as outside:
                outside.connect(address)
                socket.send_fds(outside, [b"."], [listener.fileno()])


if __name__ == "__main__":
    address, ports, *command = sys.argv[1:]
    hand_over(address, [int(port) for port in ports.split(",")])
    # Python ignores these, and the check would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(command[0], command)

"""The self-test's check. It tries to write some files, to read one and to connect to a port, and says what it could."""

# `socket` itself takes several times as long to import.
import _socket
import sys


def _write(path: str) -> bool:
    with open(path, "w") as file:
        return bool(file.write("made"))


def _read(path: str) -> bool:
    with open(path) as file:
        return bool(file.read())


def _connect(port: str) -> bool:
    connection = _socket.socket()
    connection.settimeout(5)
    return connection.connect_ex(("127.0.0.1", int(port))) == 0


if __name__ == "__main__":
    *files, denied, port = sys.argv[1:]
    tries = [*(("wrote", _write, file) for file in files), ("read", _read, denied), ("connected", _connect, port)]
    for word, attempt, target in tries:
        try:
            print(word if attempt(target) else "")
        except OSError:
            continue
    print("ended")

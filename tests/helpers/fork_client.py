"""Run an installed command in the fork server, with this process's streams and environment.

Usage: `python -I -S fork_client.py (COMMAND | -m MODULE | -c CODE) [ARGUMENT]...`.
This module imports only the standard library, so that it starts in milliseconds.
"""

import json
import os
import socket
import sys
from pathlib import Path

ADDRESS_VARIABLE = "LDNMT_TEST_FORK_SERVER"
CLIENT_COMMAND = [sys.executable, "-I", "-S", __file__]


def request_command(arguments):
    """Ask the server to run `arguments`, and return the exit code."""
    request = {"arguments": arguments, "cwd": str(Path.cwd()), "environment": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ[ADDRESS_VARIABLE])
        socket.send_fds(connection, [b"\0"], [0, 1, 2])
        connection.sendall(json.dumps(request).encode() + b"\n")
        return int(connection.makefile().read())


if __name__ == "__main__":
    sys.exit(request_command(sys.argv[1:]))

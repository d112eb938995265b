"""A server that imports fairseq once, and forks a process for each command of `fork_client`.

A new interpreter spends about four seconds on these imports, and the tests run hundreds of
commands.

Usage: `python -m tests.helpers.fork_server LISTENER_DESCRIPTOR`. It exits when stdin is closed.
"""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import socket
import subprocess
import sys
import threading

from tests.helpers.fork_client import CLIENT_COMMAND
from tests.helpers.paths import BIN_DIRECTORY
from tests.helpers.preloading import preload_libraries


class _ForkingPopen(subprocess.Popen):
    """Sends the fairseq processes that a command starts, as `ldnmt train` does, to this server."""

    def __init__(self, args, *arguments, **options):
        if args[:2] == [sys.executable, "-c"] and "fairseq_cli." in args[2]:
            args = [*CLIENT_COMMAND, *args[1:]]
        super().__init__(args, *arguments, **options)


def serve_requests(listener):
    gc.set_threshold(200_000)  # imports and config parsing allocate much and free little
    preload_libraries()
    subprocess.Popen = _ForkingPopen
    gc.freeze()  # a collection in a child would copy every page of the imported modules
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # reaps the children
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with listener.accept()[0] as connection:
            if os.fork() == 0:
                try:
                    _handle_request(connection)
                finally:
                    os._exit(0)


def _handle_request(connection):
    """Run the command in a child, so that its exit code is reported even if it is killed."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, descriptors, _, _ = socket.recv_fds(connection, 1, 3)
    request = json.loads(connection.makefile().readline())
    if (process_id := os.fork()) == 0:
        for standard_descriptor, descriptor in enumerate(descriptors):
            os.dup2(descriptor, standard_descriptor)
        os._exit(_run_program(**request))
    exit_code = os.waitstatus_to_exitcode(os.waitpid(process_id, 0)[1])
    connection.sendall(str(exit_code).encode())


def _run_program(arguments, cwd, environment):
    """Run an installed script, `-m MODULE` or `-c CODE`, and return its exit code."""
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    sys.stdin = open(0, encoding="utf-8", newline="\n")  # noqa: SIM115
    try:
        if arguments[0] == "-m":
            sys.argv = arguments[1:]
            runpy.run_module(arguments[1], run_name="__main__", alter_sys=True)
        elif arguments[0] == "-c":
            sys.argv = ["-c", *arguments[2:]]
            exec(arguments[1], {"__name__": "__main__"})
        else:
            sys.argv = [str(BIN_DIRECTORY / arguments[0]), *arguments[1:]]
            runpy.run_path(sys.argv[0], run_name="__main__")
        exit_code = 0
    except SystemExit as error:
        exit_code = error.code or 0
        if not isinstance(exit_code, int):
            print(exit_code, file=sys.stderr)
            exit_code = 1
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        exit_code = 1
    # The rest of interpreter shutdown only frees memory, which takes longer than many commands.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return exit_code


if __name__ == "__main__":
    serve_requests(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # skips the slow interpreter shutdown

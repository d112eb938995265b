"""Running the installed commands and the recipes, in processes forked from `fork_server`."""

import atexit
import functools
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack

from tests.helpers.fork_client import ADDRESS_VARIABLE, CLIENT_COMMAND
from tests.helpers.paths import BIN_DIRECTORY, REPOSITORY_ROOT
from tests.helpers.results import CommandResult

_SERVER_LOCK = threading.Lock()


def execute_command(*arguments, stdin=b""):
    """Run an installed command or `-m MODULE`, and return its `CommandResult`."""
    return _execute_process([*CLIENT_COMMAND, *arguments], REPOSITORY_ROOT, stdin)


def run_command(*arguments, stdin=b""):
    """Run an installed command, assert success, and return its `CommandResult`."""
    return execute_command(*arguments, stdin=stdin).assert_success()


def run_failing_command(*arguments, stdin=b""):
    """Run an installed command, assert failure, and return its error message."""
    return execute_command(*arguments, stdin=stdin).get_error_message()


def execute_recipe(name, *arguments, cwd):
    """Run the script `recipes/{name}`, and return its `CommandResult` whatever the exit code."""
    return _execute_process([REPOSITORY_ROOT / "recipes" / name, *arguments], cwd)


def run_recipe(name, *arguments, cwd):
    """Run the script `recipes/{name}`, assert success, and return its standard output."""
    return execute_recipe(name, *arguments, cwd=cwd).assert_success().stdout


def run_script(script, *, cwd):
    """Run Bash code whose commands are forked, assert success, and return its `CommandResult`."""
    return _execute_process(["bash", "-euc", script], cwd).assert_success()


def build_environment():
    """Return the environment variables with the installed commands first on `PATH`."""
    return os.environ | {"PATH": f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}"}


def _execute_process(command, cwd, stdin=b""):
    with _SERVER_LOCK:
        server_address = _start_server()
    # Exported Bash functions, because the recipes put their own directory first on PATH.
    bash_functions = {
        f"BASH_FUNC_{name}%%": f'() {{ {shlex.join(CLIENT_COMMAND)} {name} "$@"; }}'
        for name in ("ldnmt", "fairseq-train", "fairseq-generate")
    }
    environment = build_environment() | bash_functions | {ADDRESS_VARIABLE: server_address}
    # Files, not pipes: an idle pool worker may keep its streams open after the command exits.
    with ExitStack() as stack:
        streams = {
            name: stack.enter_context(tempfile.TemporaryFile())
            for name in ("stdin", "stdout", "stderr")
        }
        streams["stdin"].write(stdin.encode() if isinstance(stdin, str) else stdin)
        streams["stdin"].seek(0)
        exit_code = subprocess.call(list(map(str, command)), cwd=cwd, env=environment, **streams)
        return CommandResult(exit_code, *map(_read_stream, (streams["stdout"], streams["stderr"])))


def _read_stream(file):
    file.seek(0)
    return file.read().decode()


@functools.cache
def _start_server():
    """Start this process's fork server, and return the path of its socket."""
    stack = ExitStack()
    atexit.register(stack.close)
    address = f"{stack.enter_context(tempfile.TemporaryDirectory())}/socket"
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        command = [sys.executable, "-m", "tests.helpers.fork_server", str(listener.fileno())]
        server = subprocess.Popen(
            command, cwd=REPOSITORY_ROOT, stdin=subprocess.PIPE, pass_fds=[listener.fileno()]
        )
    stack.enter_context(server)
    return address

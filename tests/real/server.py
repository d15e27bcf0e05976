"""Kills memcached under load, and compares the report with what its clients counted."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable

from tree import Failure, Tree

ADDRESS = "127.0.0.1", 11211  # in the script's own network namespace
CLIENTS = 4
BATCH = 100
COUNTED_BATCHES = 250
MOST_BATCHES = 100_000
PATIENCE_SECONDS = 20


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"memcached does not {what}")
        time.sleep(0.01)


def is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(ADDRESS) == 0


def request(command: bytes, batches: int) -> tuple[int, int]:
    """Gives the numbers of requests sent and answered, which differ only if the server dies."""
    sent = answered = 0
    with contextlib.suppress(ConnectionError), socket.create_connection(ADDRESS, PATIENCE_SECONDS) as connection:
        replies = connection.makefile("rb")
        while answered == sent < batches * BATCH:
            sent += BATCH
            connection.sendall(command * BATCH)
            answered += sum(replies.readline().endswith(b"\r\n") for _ in range(BATCH))
    return sent, answered


def calls(tree: Tree, function: str) -> int:
    report = tree.require("profcc-data report --lcov -").output
    return sum(int(count) for count in re.findall(rf"^FNDA:(\d+),(?:.*[:;])?{function}$", report, re.MULTILINE))


def kill_under_load(tree: Tree, command: str) -> str:
    """Every `delete` is answered before the kill. Each `touch` that is on its way then may or may not be served."""
    tree.require("profcc-data clean")
    process_file = tree.path / "memcached.pid"
    process_file.unlink(missing_ok=True)
    arguments = f"-u root -l {ADDRESS[0]} -p {ADDRESS[1]} -t {CLIENTS} -P {process_file}"
    starter = subprocess.Popen(tree.words(f"{command} {arguments}"), cwd=tree.path, env=tree.environment)
    wait_until(lambda: process_file.exists() and is_listening(), "start")
    server = int(process_file.read_text())
    with ThreadPoolExecutor(2 * CLIENTS) as clients:
        try:
            load = [clients.submit(request, b"touch key 0\r\n", MOST_BATCHES) for _ in range(CLIENTS)]
            served = sum(answered for _, answered in clients.map(request, [b"delete key\r\n"] * CLIENTS,
                                                                 [COUNTED_BATCHES] * CLIENTS))
            was_under_load = not any(client.done() for client in load)
        finally:
            os.kill(server, signal.SIGKILL)
    starter.wait()
    wait_until(lambda: not Path(f"/proc/{server}/exe").exists(), "end")
    sent, answered = (sum(column) for column in zip(*(client.result() for client in load)))
    deletes, touches = calls(tree, "process_delete_command"), calls(tree, "process_touch_command")
    story = f"{command}: {served} requests served and {deletes} reported; " \
            f"of a further {sent} that the kill cut short, {answered} answered and {touches} reported"
    if not (was_under_load and deletes == served == CLIENTS * COUNTED_BATCHES * BATCH and answered <= touches <= sent):
        raise Failure(story)
    return story


def check(tree: Tree) -> list[str]:
    return [kill_under_load(tree, command) for command in ("profcc-data run -- ./memcached", "./memcached -d")]

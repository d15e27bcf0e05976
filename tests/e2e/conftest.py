import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import time

import pytest

from harness import PROGRAMS, Folder, missing, need

INHERITED = ("PATH", "HOME", "LD_LIBRARY_PATH", "TMPDIR")

# A test would wait for ever for a signal that the caller has blocked, as perf does with SIGWINCH.
signal.pthread_sigmask(signal.SIG_SETMASK, [])


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder for the whole run, common to all of its workers."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture
def here(tmp_path, shared):
    environment = {name: os.environ[name] for name in INHERITED if name in os.environ}
    folder = Folder(tmp_path, {**environment, "LC_ALL": "C.UTF-8", "PROFCC_CACHE_DIR": shared / "cache"})
    yield folder
    for process in folder.started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def kill_at(tmp_path_factory):
    program = tmp_path_factory.mktemp("tools") / "kill_at"
    subprocess.run([need("cc"), "-O1", PROGRAMS / "kill_at.c", "-o", program], check=True)
    return program


@pytest.fixture(scope="session")
def fault(tmp_path_factory):
    """Gives the variables under which the system fails in a way that faults.c knows."""
    library = tmp_path_factory.mktemp("tools") / "faults.so"
    subprocess.run([need("cc"), "-D_GNU_SOURCE", "-shared", "-fPIC", PROGRAMS / "faults.c", "-o", library], check=True)
    return lambda name: {"LD_PRELOAD": library, "FAULT": name}


@pytest.fixture
def root():
    """For tests that change user or mount a file system, which they do in a private namespace."""
    if os.geteuid() != 0 or subprocess.run([need("unshare"), "-m", "true"]).returncode != 0:
        missing("root, with mount namespaces")


@pytest.fixture
def open_to_all(here, shared, root):
    """Lets another user reach the test's folder."""
    for folder in [here.path, *here.path.parents]:
        folder.chmod(folder.stat().st_mode | 0o011)
        if folder == shared.parent:
            break


@contextlib.contextmanager
def fixed_addresses():
    """Debian's Wine exits with 1 in one start of 8,000, when its heap lands on a page that it needs."""
    no_randomisation = 0x40000
    personality = ctypes.CDLL(None).personality
    before = personality(no_randomisation)
    try:
        yield
    finally:
        personality(before)


@pytest.fixture(scope="session")
def wine_server(tmp_path_factory):
    """A Wine of this worker's own. Its server stays up, so that no test's pipes are held by it."""
    prefix = tmp_path_factory.mktemp("wine")
    settings = {"WINEPREFIX": str(prefix), "WINEDEBUG": "-all",
                "WINEDLLOVERRIDES": "winedbg.exe=d;mscoree=d;mshtml=d"}
    quiet = {"env": {**os.environ, **settings, "LC_ALL": "C.UTF-8"}, "stdin": subprocess.DEVNULL,
             "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    server = subprocess.Popen([need("wineserver"), "--foreground", "--persistent"], **quiet)
    try:
        while server.poll() is None and not os.path.exists(f"/proc/{server.pid}/cwd/socket"):
            time.sleep(0.01)  # or Wine would start a second server, which is not ours to stop
        with fixed_addresses():
            subprocess.run([need("wine"), "cmd", "/c", "exit"], check=True, timeout=300, **quiet)
        assert server.poll() is None
        yield settings
    finally:
        server.send_signal(signal.SIGINT)
        server.wait()
        shutil.rmtree(prefix)


@pytest.fixture
def wine(here, wine_server):
    need("x86_64-w64-mingw32-gcc")
    here.environment.update(wine_server)
    with fixed_addresses():
        yield

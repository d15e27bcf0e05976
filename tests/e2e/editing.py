"""An editor that saves a source while a compiler is at work."""

import contextlib
import os
import threading
import time


@contextlib.contextmanager
def saving_during_compile(here, name, pipe):
    """The compiler has to read `name` before it opens `pipe`, which is made here and reads as empty."""
    os.mkfifo(here / pipe)

    def save():
        with open(here / pipe, "w"):
            time.sleep(0.05)  # A file's time lags the clock by up to a tick.
            here.write("saved", (here / name).read_text().replace("0", "1")).replace(here / name)
            here.write("saved", "").replace(here / pipe)

    editor = threading.Thread(target=save, daemon=True)
    editor.start()
    yield
    editor.join()

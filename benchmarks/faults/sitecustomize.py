"""On the drill's PYTHONPATH. Decoding one marked photo kills the process, and a file sets the clock."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from PIL import ImageFile

_load = ImageFile.ImageFile.load


def _load_or_crash(self: ImageFile.ImageFile) -> object:
    # Only in a worker: the web process may look at the photo first.
    if b"crash" in self.info.get("comment", b"") and "celery" in sys.orig_argv:
        os.kill(os.getpid(), signal.SIGSEGV)
    return _load(self)


ImageFile.ImageFile.load = _load_or_crash


def _follow_clock_file() -> None:
    """The file holds the seconds by which the site's clock is ahead."""
    import time_machine

    def follow() -> None:
        ahead, started = 0, time.time() - time.monotonic()
        while True:
            with suppress(OSError, ValueError):
                if (wanted := int(Path(os.environ["DRILL_CLOCK"]).read_text())) != ahead:
                    time_machine.travel(started + time.monotonic() + (ahead := wanted)).start()
            time.sleep(0.2)

    threading.Thread(target=follow, daemon=True).start()


if "DRILL_CLOCK" in os.environ and "celery" in sys.orig_argv:
    _follow_clock_file()
elif "DRILL_CLOCK" in os.environ and "gunicorn" in sys.orig_argv:
    os.register_at_fork(after_in_child=_follow_clock_file)

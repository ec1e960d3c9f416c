"""On the drill's PYTHONPATH. It stands in for a decoder bug: decoding one marked photo kills the process."""

import os
import signal
import sys

from PIL import ImageFile

_load = ImageFile.ImageFile.load


def _load_or_crash(self: ImageFile.ImageFile) -> object:
    # Only in a worker: the web process may look at the photo first.
    if b"crash" in self.info.get("comment", b"") and "celery" in sys.orig_argv:
        os.kill(os.getpid(), signal.SIGSEGV)
    return _load(self)


ImageFile.ImageFile.load = _load_or_crash

"""Celery's filesystem transport, made safe for several processes."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    # Bindings then stay in memory. The shared file that would hold them can be read half written.
    supports_fanout = False
    do_restore = False  # the scheduler repeats every wake-up

    def basic_publish(self, *args: Any, **kwargs: Any) -> None:
        # kombu writes in place, and a worker that polls at that moment dies of an empty message.
        with TemporaryDirectory(dir=self.data_folder_in, prefix="draft-") as drafts:
            vars(self)["data_folder_out"] = drafts
            super().basic_publish(*args, **kwargs)
            for draft in Path(drafts).iterdir():
                draft.rename(Path(self.data_folder_in, draft.name))


class Transport(filesystem.Transport):
    Channel = Channel

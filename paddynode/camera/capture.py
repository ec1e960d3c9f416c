"""Taking photos when they are due, reading them with the model and putting them in the spool."""

import hashlib
import logging
from pathlib import Path
from uuid import NAMESPACE_OID, uuid4, uuid5
from zoneinfo import ZoneInfo

from paddynode.camera.model import LocalModel
from paddynode.camera.sources import Camera, CameraError, Folder, size_fault
from paddynode.clock import Clock, Stamp
from paddynode.disk import Store
from paddynode.spool.photos import Spool
from paddynode.timers import Timer
from paddyrules.protocol.daylight import is_daylight
from paddyrules.protocol.faults import Fault
from paddyrules.protocol.settings import Settings
from paddyrules.verdicts import Verdict
from paddyvision.decoding import PhotoError, inspect

log = logging.getLogger(__name__)

FILES_A_TURN = 50
COPY_PAUSE_SECONDS = 60
# A folder's files come newest first, so more than the last day that has its sample is remembered.
SAMPLE_DAYS = 30
# A file dated before 2020 comes from a device whose clock was never set.
EARLIEST_FILE_TIME = 1_577_836_800


class Photographer:
    def __init__(
        self, camera: Camera | Folder, store: Store, clock: Clock, spool: Spool, model: LocalModel
    ) -> None:
        self._camera, self._store, self._clock = camera, store, clock
        self._spool, self._model = spool, model
        self._retry = Timer(clock.machine.uptime)
        self.problem = self.warning = ""

    def work(self, settings: Settings, test_shot: str | None) -> list[Verdict]:
        """Do what is due, and give the verdicts of the photos taken."""
        if test_shot == self._store.get("test_shot"):
            test_shot = None
        if not self._retry.due or not (settings.active or test_shot):
            return []
        try:
            if isinstance(self._camera, Folder):
                verdicts = self._from_folder(self._camera, settings, test_shot)
            elif test_shot or self._shot_due(settings):
                verdicts = self._from_camera(self._camera, settings, test_shot)
            else:
                return []
        except CameraError as error:
            problem = str(error)
        except PhotoError as error:
            problem = Fault.BROKEN_PICTURE.detailed(error.cause)
        except OSError as error:
            problem = Fault.FILE_ERROR.detailed(error)
        else:
            self.problem = ""
            self._retry.succeeded()
            return verdicts
        if problem != self.problem:
            log.warning("%s", problem)
        self.problem = problem
        self._retry.failed(longest=300)
        return []

    def _shot_due(self, settings: Settings) -> bool:
        last = self._store.get("last_shot")
        if last and 0 <= self._clock.age(Stamp(*last)) < settings.capture_minutes * 60:
            return False
        return self._daylight(settings) is not False

    def _daylight(self, settings: Settings) -> bool | None:
        if not self._clock.known or settings.latitude is None or settings.longitude is None:
            return None
        return is_daylight(settings.latitude, settings.longitude, self._clock.now())

    def _from_camera(self, camera: Camera, settings: Settings, test_shot: str | None) -> list[Verdict]:
        data, stamp = camera.capture(), self._clock.stamp()
        # A node that does not know the hour shoots round the clock, and lets the picture say if it is night.
        skip_dark = not test_shot and self._daylight(settings) is None
        verdicts = self._keep(str(uuid4()), data, stamp, settings, test_shot, skip_dark=skip_dark)
        if not test_shot:
            self._store.put("last_shot", stamp)
        return verdicts

    def _from_folder(self, folder: Folder, settings: Settings, test_shot: str | None) -> list[Verdict]:
        verdicts = []
        for file in folder.finished_files()[: 1 if test_shot else FILES_A_TURN]:
            try:
                inspect(file)
                data, modified = file.read_bytes(), file.stat().st_mtime
                age = self._clock.machine.wall() - modified if modified > EARLIEST_FILE_TIME else 0
                # Named by its content, because a power cut before the delete brings the same file again.
                name = f"{settings.node} {modified} {hashlib.sha256(data).hexdigest()}"
                stamp = self._clock.stamp(seconds_ago=max(0, age))
                verdicts += self._keep(str(uuid5(NAMESPACE_OID, name)), data, stamp, settings, test_shot)
                file.unlink()
            except PhotoError as error:
                # A slow copy that has paused looks just like a truncated file.
                if abs(self._clock.machine.wall() - file.stat().st_ctime) > COPY_PAUSE_SECONDS:
                    self._set_aside(file, error)
        return verdicts

    def _set_aside(self, file: Path, error: PhotoError) -> None:
        log.warning("%s is no usable file, and is moved to refused/. %s", file.name, error)
        aside = file.parent / "refused"
        aside.mkdir(exist_ok=True)
        file.rename(aside / f"{uuid4().hex[:6]}-{file.name}"[:120])
        self._store.count("refused")

    def _keep(
        self,
        uuid: str,
        data: bytes,
        stamp: Stamp,
        settings: Settings,
        test: str | None,
        skip_dark: bool = False,
    ) -> list[Verdict]:
        detector = self._model.detector
        result = detector.detect(data)
        if isinstance(self._camera, Camera):
            self.warning = size_fault(result.size)
        if skip_dark and result.reason == "dark":
            return []
        day = self._clock.date(stamp).astimezone(ZoneInfo(settings.time_zone)).date().isoformat()
        sampled = self._store.get("sample_days", [])
        sample = not test and result.verdict.usable and day not in sampled
        self._spool.add(
            test or uuid,
            data,
            stamp,
            cap_bytes=settings.spool_megabytes * 10**6,
            result=result.as_json(),
            model=detector.checksum,
            plot=settings.plot,
            sample=sample,
            test=bool(test),
        )
        if test:
            self._store.put("test_shot", test)
        elif sample:
            self._store.put("sample_days", [*sampled[-SAMPLE_DAYS:], day])
        log.info("Photo %s: %s %s", test or uuid, result.verdict, " ".join(result.conditions))
        return [result.verdict]

"""The detector on the node, kept in step with the cooperative's active model."""

import hashlib
import logging
from pathlib import Path

import msgspec
from PIL import Image

from paddynode.clock import Clock, Stamp
from paddynode.disk import Store, write_durably
from paddynode.uplink.client import Uplink
from paddyrules.protocol.bodies import Model
from paddyrules.protocol.faults import Fault
from paddyvision.decoding import Picture
from paddyvision.detector import Detector

log = logging.getLogger(__name__)

# A model is megabytes on a metered link, so one that has failed is not fetched again at once.
RETRY_SECONDS = 86400


class LocalModel:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store, self._clock = store, clock
        self._folder = store.folder / "models"
        self._folder.mkdir(exist_ok=True)
        self.problem = ""
        self._in_use: Model | None = msgspec.convert(store.get("model"), Model | None)
        try:
            self.detector = self._load(self._in_use) if self._in_use else Detector()
        except Exception:
            log.exception("The stored model is damaged, so the one that came with the program is used")
            self._in_use, self.detector = None, Detector()

    def follow(self, wanted: Model, uplink: Uplink) -> None:
        """Change to the wanted model only once it has arrived whole and has read a picture."""
        if wanted == (self._in_use or Model(self.detector.checksum)):
            self.problem = ""
            return
        failed = self._store.get("model_trial")
        tried = failed and Model(**failed["model"]) == wanted
        if tried and self._clock.age(Stamp(*failed["stamp"])) < RETRY_SECONDS:
            self.problem = Fault.BAD_MODEL.detailed(failed["why"])
            return
        write_durably(self._path(wanted), uplink.model(wanted.sha256))
        # Written first, so that a model which kills the process is not tried at every restart.
        trial = {"model": wanted, "stamp": self._clock.stamp(), "why": "it stopped the program"}
        self._store.put("model_trial", trial)
        try:
            self.detector = self._load(wanted)
        except Exception as error:  # onnxruntime's errors share no base class
            log.warning("The new model failed, so the old one stays: %s", error)
            self._store.put("model_trial", trial | {"why": str(error)[:200]})
        else:
            self._in_use, self.problem = wanted, ""
            self._store.put("model", wanted)
            self._store.put("model_trial", None)
            log.info("Now using model %s", wanted.sha256[:12])
        for file in self._folder.iterdir():
            if not self._in_use or file != self._path(self._in_use):
                file.unlink()

    def _load(self, model: Model) -> Detector:
        data = self._path(model).read_bytes()
        if hashlib.sha256(data).hexdigest() != model.sha256:
            raise ValueError("its checksum is wrong")
        detector = Detector(data, class_map=model.class_map)
        trial = Image.effect_noise((320, 240), 60).convert("RGB")
        detector.detect(Picture(trial, trial.size))
        return detector

    def _path(self, model: Model) -> Path:
        return self._folder / f"{bytes.fromhex(model.sha256).hex()}.onnx"

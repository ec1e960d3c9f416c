"""Which model a cooperative uses, and changing that."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO
from uuid import uuid4

from django.core.files.base import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from detection.intake import disk
from detection.models import Activation, Comparison, ModelVersion
from farm.changes import log
from farm.models.cooperative import Cooperative
from farm.models.people import Member, User
from farm.prepared import prepared
from paddyvision.detector import SHIPPED_MODEL, Detector
from paddyvision.modelfile import YOLO, ModelError
from paddyvision.opinion import shipped_checksum
from paddyvision.readers import format_of_map
from paddyvision.vetting import ModelInfo, describe, vet

ClassMap = dict[str, str | None]
# Two, so that a comparison does not reload either side. More would not fit a worker's memory.
_KEPT_LOADED = 2
_loaded: dict[tuple[str, str], Detector] = {}


@dataclass(frozen=True)
class ActiveModel:
    """An uploaded model or the shipped one, with all that a worker, node or phone needs to run it."""

    name: str
    sha256: str
    size: int
    class_map: ClassMap | None = None
    version: ModelVersion | None = None

    def open(self) -> IO[bytes]:
        return default_storage.open(self.version.file.name) if self.version else SHIPPED_MODEL.open("rb")

    @property
    def format(self) -> int:
        """The oldest format that a runtime must read to run it."""
        if self.class_map is not None:
            return format_of_map(self.class_map)
        return self.version.format if self.version else _shipped().format

    @property
    def takes_second_opinion(self) -> bool:
        return (self.version or _shipped()).opinion == shipped_checksum()

    @property
    def trusted_from(self) -> dict[str, float] | None:
        return self.version.trusted_from if self.version else None

    def detector(self) -> Detector:
        key = (self.sha256, repr(self.class_map))
        if (detector := _loaded.pop(key, None)) is None:
            if len(_loaded) >= _KEPT_LOADED:
                del _loaded[next(iter(_loaded))]
            with self.open() as file:
                detector = Detector(file.read(), threads=1, class_map=self.class_map)
        _loaded[key] = detector
        return detector


@cache
def _shipped() -> ModelInfo:
    return describe(Detector(), SHIPPED_MODEL.stat().st_size)


def model_for(version: ModelVersion | None) -> ActiveModel:
    if version is None:
        return ActiveModel(_("The shipped model"), _shipped().checksum, _shipped().size)
    return ActiveModel(version.name, version.sha256, version.size, version.class_map, version)


@prepared
def _latest_activation(cooperative_id: int) -> QuerySet[Activation]:
    return Activation.objects.filter(cooperative=cooperative_id).select_related("version")[:1]


def active_model(cooperative: Cooperative) -> ActiveModel:
    latest = _latest_activation(cooperative.pk)
    return model_for(latest[0].version if latest else None)


def previous_model() -> ActiveModel | None:
    """What a roll-back would restore."""
    stack = list(Activation.objects.select_related("version")[:2])
    return model_for(stack[1].version if stack[1:] else None) if stack else None


def model_with(sha256: str) -> ActiveModel | None:
    if sha256 == _shipped().checksum:
        return model_for(None)
    version = ModelVersion.objects.filter(sha256=sha256).first()
    return model_for(version) if version else None


def name_of(sha256: str) -> str:
    if model := model_with(sha256):
        return model.name
    return _("An earlier model (%(checksum)s)") % {"checksum": sha256[:8]}


def add_version(member: Member, name: str, file: Path) -> ModelVersion:
    """Raises ModelError, having changed nothing, unless the file runs. The new model is not yet active."""
    info = vet(file)
    if ModelVersion.objects.filter(sha256=info.checksum).exists():
        raise ModelError(_("This model has already been uploaded."))
    with file.open("rb") as content:
        version = store(member.cooperative, member.user, name, info, File(content))
    log(member, gettext_noop("Uploaded the model %(model)s"), model=name)
    return version


def store(cooperative: Cooperative, user: User, name: str, info: ModelInfo, content: File) -> ModelVersion:
    """The version with these bytes, which is new unless the cooperative has them already."""
    if disk.nearly_full():
        raise ModelError(_("The server's disk is nearly full."))
    stored = default_storage.save(f"models/{cooperative.pk}/{uuid4().hex}.onnx", content)
    columns = {
        "name": name,
        "file": stored,
        "size": info.size,
        "format": info.format,
        "opinion": info.opinion,
        "classes": list(info.suggested_map.items()) if info.kind == YOLO else [],
        "uploaded_by": user,
    }
    version, new = ModelVersion.objects.get_or_create(columns, cooperative=cooperative, sha256=info.checksum)
    if not new:
        default_storage.delete(stored)
    return version


@transaction.atomic
def map_classes(member: Member, version: ModelVersion, class_map: ClassMap) -> None:
    version.class_map, version.calibration = class_map, {}
    version.save(update_fields=["class_map", "calibration"])
    Comparison.objects.filter(Q(candidate=version) | Q(baseline=version)).delete()
    log(member, gettext_noop("Mapped the classes of the model %(model)s"), model=version)


@transaction.atomic
def activate(member: Member, version: ModelVersion | None) -> None:
    if version != active_model(member.cooperative).version:
        Activation.objects.create(cooperative=member.cooperative, version=version)
        log(member, gettext_noop("Activated a model: %(model)s"), model=model_for(version).name)


@transaction.atomic
def roll_back(member: Member, activation_id: int) -> bool:
    """Undoes the activation named, if it is still the latest: a second click must not undo a second one."""
    latest = Activation.objects.first()
    if latest and latest.pk == activation_id:
        latest.delete()
        log(
            member,
            gettext_noop("Rolled back to a model: %(model)s"),
            model=active_model(member.cooperative).name,
        )
        return True
    return False


@transaction.atomic
def remove(member: Member, version: ModelVersion) -> None:
    stored = version.file.name
    log(member, gettext_noop("Deleted the model %(model)s"), model=version)
    version.delete()
    transaction.on_commit(lambda: default_storage.delete(stored))

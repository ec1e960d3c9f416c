"""Which model a cooperative uses, and changing that."""

import hashlib
from dataclasses import dataclass
from functools import cache
from typing import IO
from uuid import uuid4

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from detection.intake import disk
from detection.models import Activation, Comparison, ModelVersion
from farm.changes import log
from farm.models.cooperative import Cooperative
from farm.models.people import Member
from paddyvision.detector import SHIPPED_MODEL, Detector
from paddyvision.modelfile import YOLO, ModelError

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
def _shipped() -> tuple[str, int]:
    data = SHIPPED_MODEL.read_bytes()
    return hashlib.sha256(data).hexdigest(), len(data)


def model_for(version: ModelVersion | None) -> ActiveModel:
    if version is None:
        return ActiveModel(_("The shipped model"), *_shipped())
    return ActiveModel(version.name, version.sha256, version.size, version.class_map, version)


def active_model(cooperative: Cooperative) -> ActiveModel:
    latest = Activation.objects.filter(cooperative=cooperative).select_related("version").first()
    return model_for(latest.version if latest else None)


def previous_model() -> ActiveModel | None:
    """What a roll-back would restore."""
    stack = list(Activation.objects.select_related("version")[:2])
    return model_for(stack[1].version if stack[1:] else None) if stack else None


def name_of(sha256: str) -> str:
    if version := ModelVersion.objects.filter(sha256=sha256).first():
        return version.name
    if sha256 == _shipped()[0]:
        return model_for(None).name
    return _("An earlier model (%(checksum)s)") % {"checksum": sha256[:8]}


def add_version(member: Member, name: str, data: bytes) -> ModelVersion:
    """Raises ModelError, having changed nothing, unless the file runs. The new model is not yet active."""
    sha256 = hashlib.sha256(data).hexdigest()
    twin = ModelError(_("This model has already been uploaded."))
    if ModelVersion.objects.filter(sha256=sha256).exists():
        raise twin
    if disk.nearly_full():
        raise ModelError(_("The server's disk is nearly full."))
    from paddyvision.vetting import vet  # brings in onnx, which a worker has no memory to spare for

    info = vet(data)
    stored = default_storage.save(f"models/{member.cooperative_id}/{uuid4().hex}.onnx", ContentFile(data))
    try:
        with transaction.atomic():
            log(member, gettext_noop("Uploaded the model %(model)s"), model=name)
            return ModelVersion.objects.create(
                cooperative=member.cooperative,
                name=name,
                file=stored,
                sha256=sha256,
                size=len(data),
                classes=list(info.suggested_map.items()) if info.kind == YOLO else [],
                uploaded_by=member.user,
            )
    except IntegrityError as error:
        default_storage.delete(stored)
        raise twin from error


@transaction.atomic
def map_classes(member: Member, version: ModelVersion, class_map: ClassMap) -> None:
    version.class_map = class_map
    version.save(update_fields=["class_map"])
    Comparison.objects.filter(Q(candidate=version) | Q(baseline=version)).delete()
    log(member, gettext_noop("Mapped the classes of the model %(model)s"), model=version)


@transaction.atomic
def activate(member: Member, version: ModelVersion | None) -> None:
    if version != active_model(member.cooperative).version:
        Activation.objects.create(cooperative=member.cooperative, version=version)
        log(member, gettext_noop("Activated a model: %(model)s"), model=model_for(version).name)


@transaction.atomic
def roll_back(member: Member, activation_id: int) -> None:
    """Undoes the activation named, if it is still the latest: a second click must not undo a second one."""
    latest = Activation.objects.first()
    if latest and latest.pk == activation_id:
        latest.delete()
        log(
            member,
            gettext_noop("Rolled back to a model: %(model)s"),
            model=active_model(member.cooperative).name,
        )


@transaction.atomic
def remove(member: Member, version: ModelVersion) -> None:
    stored = version.file.name
    log(member, gettext_noop("Deleted the model %(model)s"), model=version)
    version.delete()
    transaction.on_commit(lambda: default_storage.delete(stored))

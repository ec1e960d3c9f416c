"""Setting a file's plots against those already saved, and saving all of them or none."""

from dataclasses import dataclass, field
from datetime import timedelta

from django.core.files import File
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop
from shapely.geometry import shape

from farm.accounts.digests import new_token
from farm.changes import log
from farm.imports.plotfiles.reading import FilePlot, Reading, overlap_warnings
from farm.land import geometry
from farm.land.plots import OUTLINE_FIELDS, set_outline
from farm.models.cooperative import Cooperative
from farm.models.land import Field, Plot, PlotUpload
from farm.models.people import Member

UPLOAD_LIFE = timedelta(days=1)


@dataclass(frozen=True)
class Step:
    read: FilePlot
    saved: Plot | None
    field_name: str

    @property
    def is_change(self) -> bool:
        if self.saved is None:
            return False
        same_field = self.saved.field.name.casefold() == self.field_name.casefold()
        return not same_field or self.saved.boundary != self.read.outline.geojson


@dataclass
class Plan:
    errors: list[str]
    warnings: list[str]
    steps: list[Step] = field(default_factory=list)
    # Two files often number their plots alike, and one must not take over the other's history and farmers.
    moved: list[str] = field(default_factory=list)

    @property
    def new(self) -> list[Step]:
        return [step for step in self.steps if step.saved is None]

    @property
    def changed(self) -> list[Step]:
        return [step for step in self.steps if step.is_change]

    @property
    def hectares(self) -> float:
        return sum(step.read.outline.hectares for step in self.steps)


def plan_import(reading: Reading, field_column: str, field_name: str) -> Plan:
    """A plot with a saved plot's code, in any letter case, is that plot."""
    plan = Plan(list(reading.errors), list(reading.warnings))
    others = {plot.code.casefold(): plot for plot in Plot.objects.select_related("field")}
    for read in reading.plots:
        saved = others.pop(read.name.casefold(), None)
        named_field = read.columns.get(field_column, "")[:100] if field_column else ""
        plan.steps.append(Step(read, saved, named_field or (saved.field.name if saved else field_name)))
        if saved and saved.archived_at:
            plan.warnings.append(_("%(name)s is archived, and stays so.") % {"name": saved.code})
        if saved and not _is_same_place(saved, read):
            plan.moved.append(saved.code)
    neighbours = [plot for plot in others.values() if plot.archived_at is None]
    pairs = geometry.overlaps(
        [read.outline.shape for read in reading.plots], [shape(plot.boundary) for plot in neighbours]
    )
    plan.warnings += overlap_warnings(
        (reading.plots[one].name, _("the saved plot %(name)s") % {"name": neighbours[other].code})
        for one, other in pairs
    )
    return plan


@transaction.atomic
def carry_out(member: Member, plan: Plan, upload: PlotUpload) -> None:
    fields = {field.name.casefold(): field for field in Field.objects.all()}
    new: list[Plot] = []
    changed: list[Plot] = []
    for step in plan.new + plan.changed:
        if (key := step.field_name.casefold()) not in fields:
            fields[key] = Field.objects.create(cooperative=member.cooperative, name=step.field_name)
        plot = step.saved or Plot(cooperative=member.cooperative, code=step.read.name)
        plot.field, plot.updated_at = fields[key], timezone.now()
        set_outline(plot, step.read.outline)
        (changed if step.saved else new).append(plot)
    Plot.objects.bulk_create(new, batch_size=500)
    for plot in changed:
        plot.save(update_fields=["field", "updated_at", *OUTLINE_FIELDS])
    sentence = gettext_noop("Imported %(file)s. New plots: %(new)s. Changed plots: %(changed)s.")
    log(member, sentence, file=upload.name, new=len(new), changed=len(changed))
    _discard(upload)


def keep_upload(cooperative: Cooperative, file: File) -> PlotUpload:
    upload = PlotUpload(cooperative=cooperative, name=file.name or "")
    upload.file.save(new_token(), file)
    return upload


def discard_old_uploads() -> None:
    for upload in PlotUpload.objects.filter(created_at__lt=timezone.now() - UPLOAD_LIFE):
        _discard(upload)


def _discard(upload: PlotUpload) -> None:
    upload.delete()
    transaction.on_commit(lambda: upload.file.delete(save=False), robust=True)


def _is_same_place(saved: Plot, read: FilePlot) -> bool:
    return any(True for _pair in geometry.overlaps([read.outline.shape], [shape(saved.boundary)]))

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from farm.models.base import Leased, TenantModel
from farm.models.people import User


class Stage(models.TextChoices):
    READING = "reading", _("Reading the file")
    READY = "ready", _("Not saved yet")
    SAVING = "saving", _("Saving")
    SAVED = "saved", pgettext_lazy("import", "Saved")
    UNDOING = "undoing", _("Undoing")
    UNDONE = "undone", pgettext_lazy("import", "Undone")


WRITING = (Stage.SAVING, Stage.UNDOING)
BUSY = (Stage.READING, *WRITING)


class Import(Leased):
    """A file on its way in. The file, the choices and the preview's rows are dropped once it is saved."""

    kind = models.CharField(max_length=20)  # a key of settings.IMPORTERS
    file = models.FileField(upload_to="imports", blank=True)
    name = models.CharField(max_length=255)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")  # who last acted on it
    language = models.CharField(max_length=10, blank=True)  # of the preview
    stage = models.CharField(max_length=10, choices=Stage.choices, default=Stage.READING)
    is_large = models.BooleanField(default=False)  # and so left to a worker
    choices = models.JSONField(default=dict)
    preview = models.JSONField(default=dict)
    seen = models.CharField(max_length=64, blank=True)  # the digest of the preview on which Save was pressed
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)
    saved_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            # Two at once would each plan without the other's rows, and add them twice.
            models.UniqueConstraint(
                fields=["cooperative"], condition=models.Q(stage__in=WRITING), name="one_import_writes"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_busy(self) -> bool:
        return self.stage in BUSY


class ImportedRow(TenantModel):
    """What an import did to one row: made it (no `before`), deleted it (no `after`) or changed it."""

    source = models.ForeignKey(Import, models.CASCADE, related_name="rows")
    model = models.CharField(max_length=60)
    row_id = models.BigIntegerField()
    before = models.JSONField(null=True, encoder=DjangoJSONEncoder)
    after = models.JSONField(null=True, encoder=DjangoJSONEncoder)

    def __str__(self) -> str:
        return f"{self.model} {self.row_id}"


class ImportLayout(TenantModel):
    """What a person chose for files with these headings."""

    kind = models.CharField(max_length=20)
    shape = models.CharField(max_length=16)
    choices = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["cooperative", "kind", "shape"], name="one_import_layout")
        ]

    def __str__(self) -> str:
        return self.shape

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from farm.models.base import Leased, TenantModel
from farm.models.people import User


class ModelVersion(TenantModel):
    """An uploaded model. Wherever one is referred to, None stands for the shipped model."""

    name = models.CharField(_("name"), max_length=60)
    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64)
    size = models.PositiveIntegerField()
    # An Ultralytics export's class names, and what each means. Our own models have neither.
    classes = models.JSONField(default=list)
    class_map = models.JSONField(null=True)
    uploaded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    uploaded_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["cooperative", "sha256"], name="unique_model_file")]

    def __str__(self) -> str:
        return self.name

    @property
    def ready(self) -> bool:
        return not self.classes or self.class_map is not None


class Activation(TenantModel):
    """A stack: the newest row is the active model, and rolling back removes it."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return str(self.version)


class Comparison(Leased):
    """Two models' answers on the same reviewed photos. A worker fills it in, a slice at a time."""

    candidate = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    baseline = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    waiting = models.JSONField(default=list)  # photo ids
    answers = models.JSONField(default=list)  # see detection.comparing
    failed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.candidate} against {self.baseline}"

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from detection.models.photos import Photo
from farm.models.base import Leased, TenantModel
from farm.models.people import User


class ModelVersion(TenantModel):
    """An uploaded or learnt model. Wherever one is referred to, None stands for the shipped model."""

    name = models.CharField(_("name"), max_length=60)
    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64)
    size = models.PositiveIntegerField()
    # An Ultralytics export's class names, and what each means. Our own models have neither.
    classes = models.JSONField(default=list)
    class_map = models.JSONField(null=True)
    format = models.PositiveSmallIntegerField(default=1)
    opinion = models.CharField(max_length=64, blank=True)  # the second opinion that it is fused with
    calibration = models.JSONField(default=dict)  # of an Ultralytics export, on the cooperative's reviews
    report = models.JSONField(null=True)  # how a learnt model was judged; see registry.learning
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

    @property
    def trusted_from(self) -> dict[str, float] | None:
        """The score from which each condition may open an outbreak. None if the file brings its own."""
        return self.calibration if self.classes else None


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

    candidate = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="comparisons")
    baseline = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    waiting = models.JSONField(default=list)  # photo ids
    answers = models.JSONField(default=list)  # see registry.comparing
    failed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"{self.candidate} against {self.baseline}"


class Learning(Leased):
    """The latest try at learning from the cooperative's reviews."""

    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    total = models.PositiveIntegerField()
    waiting = models.JSONField(default=list)  # ids of photos whose features are not yet stored
    report = models.JSONField(null=True)  # None once it has ended means that it failed
    version = models.ForeignKey(ModelVersion, models.CASCADE, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.total} reviews"


class Reanalysis(Leased):
    """A period whose photos are looked at again. It is due until the last of them has joined the queue."""

    after = models.DateTimeField()  # those taken up to here have joined it
    until = models.DateTimeField()
    total = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.total} photos"


class Features(TenantModel):
    """What the shipped models saw in a reviewed photo, kept so that learning again takes seconds."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="+")
    model_sha256 = models.CharField(max_length=64)
    values = models.BinaryField()  # 32-bit floats, little-endian

    def __str__(self) -> str:
        return self.model_sha256

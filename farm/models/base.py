from typing import TYPE_CHECKING, ClassVar, Self, TypeVar

from django.db import models
from django.utils import timezone
from django_scopes import ScopedManager

from farm.models.cooperative import Cooperative

Row = TypeVar("Row", bound=models.Model, covariant=True)

# django-scopes makes its manager's class inside a function, where the type checker cannot find it.
if TYPE_CHECKING:
    _Scoped = models.Manager
else:
    _Scoped = type(ScopedManager(cooperative="cooperative"))


class TenantManager(_Scoped[Row]):
    pass


class TenantModel(models.Model):
    """A cooperative's data. Querying it outside `working_for` or `across_cooperatives` raises."""

    cooperative = models.ForeignKey(Cooperative, models.PROTECT, related_name="+", editable=False)

    objects: ClassVar[TenantManager[Self]] = TenantManager()

    class Meta:
        abstract = True


class Leased(TenantModel):
    """Taking a row moves `due_at` past the lease, so it falls due again by itself if the worker dies."""

    due_at = models.DateTimeField(null=True, default=timezone.now)  # None once nothing is left to do
    attempts = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

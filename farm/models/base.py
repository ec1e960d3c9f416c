from typing import TYPE_CHECKING, ClassVar, Self

from django.db import models
from django_scopes import ScopedManager

from farm.models.cooperative import Cooperative


class TenantModel(models.Model):
    """A cooperative's data. Querying it outside `working_for` or `scopes_disabled` raises."""

    cooperative = models.ForeignKey(Cooperative, models.PROTECT, related_name="+", editable=False)

    if TYPE_CHECKING:
        objects: ClassVar[models.Manager[Self]]
    else:
        objects = ScopedManager(cooperative="cooperative")

    class Meta:
        abstract = True

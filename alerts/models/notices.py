from django.db import models
from django.utils import timezone

from farm.models.base import TenantModel
from farm.models.people import User


class Notice(TenantModel):
    """One piece of news for one member of staff, in their language."""

    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    key = models.CharField(max_length=200)
    subject = models.CharField(max_length=300)
    body = models.TextField()
    url = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    read_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(fields=["cooperative", "key", "user"], name="told_once")]

    def __str__(self) -> str:
        return self.subject

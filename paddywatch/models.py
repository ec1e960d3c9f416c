from django.db import models
from django.utils import timezone

from farm.models.base import TenantModel


class Pulse(models.Model):
    """When a process of this kind last showed that it was alive."""

    part = models.CharField(max_length=20, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.part


class SentForm(models.Model):
    """A form that did something, and must not do it again. See once.py."""

    digest = models.CharField(max_length=64, primary_key=True)
    led_to = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.digest


class Restoration(TenantModel):
    """The cooperative's data last came out of a backup. See backups/aftermath.py."""

    backup_at = models.DateTimeField()
    at = models.DateTimeField(default=timezone.now)
    checked = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.backup_at)

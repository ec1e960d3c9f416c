from django.db import models


class Pulse(models.Model):
    """When a process of this kind last showed that it was alive."""

    part = models.CharField(max_length=20, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.part

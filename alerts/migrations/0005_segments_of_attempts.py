from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def copy_segments(apps: Any, schema_editor: Any) -> None:
    """Routes word a message differently, so the budget now adds up its attempts."""
    database = schema_editor.connection.alias
    messages = apps.get_model("alerts", "Message").objects.filter(pk=OuterRef("message"))
    attempts = apps.get_model("alerts", "Attempt").objects.using(database)
    attempts.update(segments=Subquery(messages.values("segments")))


class Migration(migrations.Migration):
    dependencies = [("alerts", "0004_routes")]
    operations = [migrations.RunPython(copy_segments, migrations.RunPython.noop)]

from typing import Any

from django.db import migrations


def carry_over(apps: Any, schema_editor: Any) -> None:
    Import = apps.get_model("farm", "Import")
    for upload in apps.get_model("farm", "PlotUpload").objects.using(schema_editor.connection.alias):
        Import.objects.using(schema_editor.connection.alias).create(
            cooperative_id=upload.cooperative_id,
            kind="plots",
            file=upload.file.name,
            name=upload.name,
            created_at=upload.created_at,
            stage="reading",
            is_large=True,
        )


class Migration(migrations.Migration):
    dependencies = [("farm", "0007_imports")]

    operations = [
        migrations.RunPython(carry_over, migrations.RunPython.noop),
        migrations.DeleteModel(name="PlotUpload"),
    ]

from django.db import migrations, models

COLUMNS = ("leaf_blast", "brown_spot", "bacterial_blight", "leaf_folder")


class Migration(migrations.Migration):
    # Apart from the copying, since PostgreSQL may refuse to alter a table that its transaction has written.
    dependencies = [("detection", "0002_conditions_as_data")]

    operations = [
        *(migrations.RemoveField(model, name) for model in ("photo", "dailytotal") for name in COLUMNS),
        migrations.AddIndex(
            "dailytotal",
            models.Index(
                condition=models.Q(suspected__gt=0),
                fields=["cooperative", "day", "plot"],
                name="totals_with_findings",
            ),
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0002_languages_from_packs"),
        ("farm", "0005_hamlets"),
    ]

    operations = [
        migrations.AddField(
            model_name="farmer",
            name="hamlet",
            field=models.ForeignKey(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="farmers",
                to="farm.hamlet",
                verbose_name="hamlet",
            ),
        ),
    ]

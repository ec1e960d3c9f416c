import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0015_suspected"),
        ("farm", "0009_changes_that_can_wait"),
    ]

    operations = [
        migrations.AlterField(
            model_name="addressee",
            name="plot",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="farm.plot"
            ),
        ),
    ]

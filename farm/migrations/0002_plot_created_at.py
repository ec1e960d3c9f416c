from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [("farm", "0001_initial")]

    # In two steps, so that existing plots stay undated.
    operations = [
        migrations.AddField("plot", "created_at", models.DateTimeField(null=True)),
        migrations.AlterField("plot", "created_at", models.DateTimeField(default=timezone.now, null=True)),
    ]

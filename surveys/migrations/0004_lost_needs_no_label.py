from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0003_very_low"),
    ]

    operations = [
        migrations.AlterField(
            model_name="survey",
            name="lost",
            field=models.BooleanField(default=False),
        ),
    ]

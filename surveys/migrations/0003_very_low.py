from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("surveys", "0002_tasks_outlive_undone_imports"),
    ]

    operations = [
        migrations.AlterField(
            model_name="survey",
            name="level",
            field=models.CharField(
                blank=True,
                choices=[("none", "Very low"), ("light", "Light"), ("medium", "Medium"), ("heavy", "Heavy")],
                max_length=6,
            ),
        ),
    ]

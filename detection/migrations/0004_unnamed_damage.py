from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("detection", "0003_drop_condition_columns"),
    ]

    operations = [
        migrations.AlterField(
            model_name="analysis",
            name="verdict",
            field=models.CharField(
                choices=[
                    ("suspected", "Suspected"),
                    ("other", "Damage, not named"),
                    ("clear", "Nothing seen"),
                    ("unusable", "Unusable"),
                ],
                max_length=9,
            ),
        ),
        migrations.AlterField(
            model_name="photo",
            name="verdict",
            field=models.CharField(
                blank=True,
                choices=[
                    ("suspected", "Suspected"),
                    ("other", "Damage, not named"),
                    ("clear", "Nothing seen"),
                    ("unusable", "Unusable"),
                ],
                max_length=9,
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="model_verdict",
            field=models.CharField(
                blank=True,
                choices=[
                    ("suspected", "Suspected"),
                    ("other", "Damage, not named"),
                    ("clear", "Nothing seen"),
                    ("unusable", "Unusable"),
                ],
                max_length=9,
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="verdict",
            field=models.CharField(
                choices=[
                    ("suspected", "Suspected"),
                    ("other", "Damage, not named"),
                    ("clear", "Nothing seen"),
                    ("unusable", "Unusable"),
                ],
                max_length=9,
            ),
        ),
    ]

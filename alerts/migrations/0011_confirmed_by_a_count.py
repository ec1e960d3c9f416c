from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0010_reports"),
    ]

    operations = [
        migrations.AlterField(
            model_name="decision",
            name="kind",
            field=models.CharField(
                choices=[
                    ("warn", "Warn farmers"),
                    ("release", "Tell the plots' farmers to look"),
                    ("confirm", "Confirm, and tell nobody"),
                    ("count", "Confirmed by a count"),
                    ("look", "Send someone to look"),
                    ("dismiss", "False alarm"),
                    ("resolve", "It is over"),
                    ("undo", "Undo"),
                ],
                max_length=7,
            ),
        ),
    ]

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("devices", "0002_node_trusted"),
        ("farm", "0005_hamlets"),
    ]

    operations = [
        migrations.AddField(
            model_name="node",
            name="backlog_since",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="node",
            name="last_upload_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="node",
            name="needs_upgrade",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="node",
            name="upload_refusal",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.CreateModel(
            name="Handout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("farmers", models.JSONField(default=list)),
                ("managers", models.JSONField(default=list)),
                ("may_warn_farmers", models.BooleanField()),
                ("fingerprint", models.CharField(max_length=64)),
                ("since", models.DateTimeField(default=django.utils.timezone.now)),
                ("until", models.DateTimeField()),
                (
                    "cooperative",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="farm.cooperative",
                    ),
                ),
                (
                    "node",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="devices.node"
                    ),
                ),
                (
                    "plot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="farm.plot"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Report",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField()),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("incoming", "Passed on a text"),
                            ("fallback", "Texted while offline"),
                            ("outcome", "Carried a text for the server"),
                        ],
                        max_length=8,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("applied", "Applied"),
                            ("discarded", "Discarded"),
                            ("undone", "Undone"),
                        ],
                        default="held",
                        max_length=9,
                    ),
                ),
                (
                    "doubt",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("not_allowed", "The camera was not allowed to text"),
                            ("not_given", "The camera was not given this number or plot"),
                            ("too_many", "More than a camera may report in a day"),
                        ],
                        max_length=11,
                    ),
                ),
                ("phone", models.CharField(blank=True, max_length=32)),
                ("body", models.CharField(blank=True, max_length=500)),
                ("is_stop", models.BooleanField(default=False)),
                ("at", models.DateTimeField()),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("details", models.JSONField(default=dict)),
                ("changed", models.JSONField(default=dict)),
                (
                    "cooperative",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="farm.cooperative",
                    ),
                ),
                (
                    "node",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="reports", to="devices.node"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
                "indexes": [
                    models.Index(fields=["node", "received_at"], name="report_time"),
                    models.Index(fields=["cooperative", "status"], name="report_status"),
                ],
                "constraints": [
                    models.UniqueConstraint(fields=("node", "uuid", "kind"), name="reported_once")
                ],
            },
        ),
    ]

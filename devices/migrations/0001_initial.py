import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("farm", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Node",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60, verbose_name="name")),
                ("token_digest", models.CharField(blank=True, max_length=64, null=True, unique=True)),
                ("code_digest", models.CharField(blank=True, max_length=64, null=True, unique=True)),
                ("code_expires_at", models.DateTimeField(blank=True, null=True)),
                ("sim_number", models.CharField(blank=True, max_length=16, verbose_name="SIM number")),
                ("sim_expires_on", models.DateField(blank=True, null=True, verbose_name="SIM expires on")),
                ("paused", models.BooleanField(default=False)),
                ("retired_at", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "capture_minutes",
                    models.PositiveIntegerField(
                        default=60,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(360),
                        ],
                        verbose_name="minutes between photos",
                    ),
                ),
                ("data_saver", models.BooleanField(default=False, verbose_name="data saver")),
                (
                    "spool_megabytes",
                    models.PositiveIntegerField(
                        default=2000,
                        validators=[
                            django.core.validators.MinValueValidator(50),
                            django.core.validators.MaxValueValidator(200000),
                        ],
                        verbose_name="megabytes for waiting photos",
                    ),
                ),
                (
                    "heartbeat_seconds",
                    models.PositiveIntegerField(
                        default=300,
                        validators=[
                            django.core.validators.MinValueValidator(10),
                            django.core.validators.MaxValueValidator(1800),
                        ],
                        verbose_name="seconds between check-ins",
                    ),
                ),
                (
                    "fallback_minutes",
                    models.PositiveIntegerField(
                        default=120,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(2880),
                        ],
                        verbose_name="minutes offline before it texts",
                    ),
                ),
                ("test_shot", models.UUIDField(blank=True, null=True)),
                ("test_shot_asked_at", models.DateTimeField(blank=True, null=True)),
                ("last_contact_at", models.DateTimeField(blank=True, null=True)),
                ("last_idle_at", models.DateTimeField(blank=True, null=True)),
                ("last_photo", models.UUIDField(blank=True, null=True)),
                ("last_photo_at", models.DateTimeField(blank=True, null=True)),
                ("last_usable_at", models.DateTimeField(blank=True, null=True)),
                ("has_modem", models.BooleanField(default=False)),
                ("modem_problem", models.TextField(blank=True)),
                ("problems", models.JSONField(blank=True, default=list)),
                ("signal_dbm", models.SmallIntegerField(blank=True, null=True)),
                ("temperature", models.FloatField(blank=True, null=True)),
                ("disk_free_megabytes", models.PositiveIntegerField(blank=True, null=True)),
                ("backlog", models.PositiveIntegerField(blank=True, null=True)),
                ("dropped", models.PositiveIntegerField(default=0)),
                ("refused", models.PositiveIntegerField(default=0)),
                ("clock_skew_seconds", models.BigIntegerField(blank=True, null=True)),
                ("software_version", models.CharField(blank=True, max_length=40)),
                ("model_sha256", models.CharField(blank=True, max_length=64)),
                ("self_test_at", models.DateTimeField(blank=True, null=True)),
                ("self_test_passed", models.BooleanField(blank=True, null=True)),
                ("noticed_state", models.CharField(blank=True, max_length=10)),
                ("recovered_at", models.DateTimeField(blank=True, null=True)),
                (
                    "cooperative",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="farm.cooperative",
                    ),
                ),
            ],
            options={
                "ordering": ["name"],
            },
        ),
        migrations.CreateModel(
            name="FallbackDuty",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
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
                    "plot",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="farm.plot"
                    ),
                ),
                (
                    "node",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="devices.node"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="NodeDay",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("hours", models.PositiveIntegerField(default=0)),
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
            ],
        ),
        migrations.CreateModel(
            name="Placement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("ended_at", models.DateTimeField(blank=True, null=True)),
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
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="placements",
                        to="devices.node",
                    ),
                ),
                (
                    "plot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="placements", to="farm.plot"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="FleetWatch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateTimeField()),
                ("looked_at", models.DateTimeField()),
                (
                    "cooperative",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="farm.cooperative",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("cooperative",), name="one_fleet_watch")],
            },
        ),
        migrations.AddConstraint(
            model_name="node",
            constraint=models.UniqueConstraint(fields=("cooperative", "name"), name="unique_node_name"),
        ),
        migrations.AddConstraint(
            model_name="nodeday",
            constraint=models.UniqueConstraint(fields=("node", "day"), name="one_row_a_node_day"),
        ),
        migrations.AddConstraint(
            model_name="placement",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)), fields=("node",), name="one_place_a_node"
            ),
        ),
    ]

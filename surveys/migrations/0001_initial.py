import uuid

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("farm", "0005_hamlets"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="OwnProblem",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=40, verbose_name="name")),
                (
                    "unit",
                    models.CharField(
                        choices=[("percent", "Percent affected"), ("per_m2", "Number per m²")],
                        default="percent",
                        max_length=8,
                        verbose_name="counted as",
                    ),
                ),
                (
                    "how",
                    models.CharField(blank=True, max_length=200, verbose_name="what to count at each point"),
                ),
                ("retired", models.BooleanField(default=False, verbose_name="no longer counted")),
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
            name="SamplePlot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "assignee",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="farm.member",
                    ),
                ),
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
                        on_delete=django.db.models.deletion.PROTECT, related_name="sample", to="farm.plot"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Survey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("condition", models.CharField(blank=True, max_length=40)),
                ("problem", models.CharField(blank=True, max_length=40)),
                ("uuid", models.UUIDField(default=uuid.uuid4)),
                ("day", models.DateField(verbose_name="date")),
                (
                    "stage",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("seedling", "Seedling"),
                            ("tillering", "Tillering"),
                            ("booting", "Booting"),
                            ("flowering", "Flowering"),
                            ("ripening", "Ripening"),
                        ],
                        max_length=10,
                        verbose_name="crop stage",
                    ),
                ),
                ("points", models.JSONField()),
                ("hills_per_m2", models.FloatField(blank=True, null=True)),
                (
                    "lost",
                    models.BooleanField(default=False, verbose_name="more than 70% of the yield is lost"),
                ),
                ("note", models.TextField(blank=True, max_length=2000, verbose_name="note")),
                ("photos", models.JSONField(blank=True, default=list)),
                (
                    "unit",
                    models.CharField(
                        choices=[("percent", "Percent affected"), ("per_m2", "Number per m²")], max_length=8
                    ),
                ),
                ("value", models.FloatField()),
                ("low", models.FloatField()),
                ("high", models.FloatField()),
                ("index", models.FloatField(null=True)),
                ("scale", models.CharField(blank=True, max_length=10)),
                ("threshold", models.FloatField(null=True)),
                (
                    "level",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("none", "None"),
                            ("light", "Light"),
                            ("medium", "Medium"),
                            ("heavy", "Heavy"),
                        ],
                        max_length=6,
                    ),
                ),
                ("is_sample", models.BooleanField(default=False)),
                (
                    "origin",
                    models.CharField(
                        choices=[("phone", "Phone app"), ("site", "Typed in"), ("sheet", "Imported sheet")],
                        max_length=5,
                    ),
                ),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("withdrawn_at", models.DateTimeField(null=True)),
                ("is_news", models.BooleanField(default=False)),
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="farm.plot"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Threshold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("condition", models.CharField(max_length=40)),
                (
                    "unit",
                    models.CharField(
                        choices=[("percent", "Percent affected"), ("per_m2", "Number per m²")], max_length=8
                    ),
                ),
                ("by_stage", models.JSONField()),
                ("source", models.CharField(max_length=200, verbose_name="source")),
                ("saved_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Treatment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("condition", models.CharField(blank=True, max_length=40)),
                ("problem", models.CharField(blank=True, max_length=40)),
                ("batch", models.UUIDField(default=uuid.uuid4)),
                ("day", models.DateField(verbose_name="date")),
                ("product", models.CharField(max_length=100, verbose_name="product")),
                (
                    "ingredient",
                    models.CharField(blank=True, max_length=200, verbose_name="active ingredient"),
                ),
                ("dose", models.CharField(blank=True, max_length=60, verbose_name="dose")),
                ("hectares", models.FloatField()),
                ("operator", models.CharField(blank=True, max_length=100, verbose_name="operator")),
                (
                    "interval_days",
                    models.PositiveSmallIntegerField(
                        blank=True, null=True, verbose_name="pre-harvest interval, in days"
                    ),
                ),
                ("note", models.TextField(blank=True, max_length=2000, verbose_name="note")),
                ("recorded_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("withdrawn_at", models.DateTimeField(null=True)),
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="farm.plot"
                    ),
                ),
                (
                    "survey",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="surveys.survey",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Task",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("condition", models.CharField(blank=True, max_length=40)),
                ("problem", models.CharField(blank=True, max_length=40)),
                (
                    "reason",
                    models.CharField(
                        choices=[
                            ("rota", "Weekly survey"),
                            ("outbreak", "Outbreak to check"),
                            ("damage", "Damage to name"),
                            ("weather", "Weather risk"),
                            ("recount", "Recount"),
                            ("report", "A farmer's report"),
                            ("asked", "Asked by a manager"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "To do"), ("done", "Done"), ("cancelled", "Cancelled")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("from_day", models.DateField()),
                ("due_on", models.DateField(verbose_name="due on")),
                ("note", models.TextField(blank=True, max_length=2000, verbose_name="note")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("closed_at", models.DateTimeField(null=True)),
                (
                    "after_survey",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="surveys.survey",
                    ),
                ),
                (
                    "assignee",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="farm.member",
                    ),
                ),
                (
                    "closed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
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
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="%(class)ss", to="farm.plot"
                    ),
                ),
                (
                    "survey",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="surveys.survey",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "after_treatment",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="surveys.treatment",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Bulletin",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("end", models.DateField()),
                ("office", models.CharField(blank=True, max_length=150, verbose_name="office")),
                ("number", models.CharField(blank=True, max_length=40, verbose_name="report number")),
                ("forecast", models.TextField(blank=True, max_length=4000, verbose_name="forecast")),
                (
                    "measures",
                    models.TextField(blank=True, max_length=4000, verbose_name="recommended measures"),
                ),
                ("officer", models.CharField(blank=True, max_length=100, verbose_name="officer")),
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
                "constraints": [
                    models.UniqueConstraint(fields=("cooperative", "end"), name="one_bulletin_a_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="Routine",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "weekday",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Monday"),
                            (1, "Tuesday"),
                            (2, "Wednesday"),
                            (3, "Thursday"),
                            (4, "Friday"),
                            (5, "Saturday"),
                            (6, "Sunday"),
                        ],
                        default=0,
                        verbose_name="survey day",
                    ),
                ),
                ("conditions", models.JSONField(blank=True, default=list)),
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
                "constraints": [models.UniqueConstraint(fields=("cooperative",), name="one_routine")],
            },
        ),
        migrations.AddIndex(
            model_name="survey",
            index=models.Index(fields=["cooperative", "day"], name="surveys_of_a_day"),
        ),
        migrations.AddIndex(
            model_name="survey",
            index=models.Index(fields=["plot", "cooperative", "day"], name="surveys_of_a_plot"),
        ),
        migrations.AddConstraint(
            model_name="survey",
            constraint=models.UniqueConstraint(fields=("uuid", "cooperative"), name="unique_survey_uuid"),
        ),
        migrations.AddConstraint(
            model_name="threshold",
            constraint=models.UniqueConstraint(
                fields=("cooperative", "condition", "unit"), name="one_threshold"
            ),
        ),
        migrations.AddIndex(
            model_name="treatment",
            index=models.Index(fields=["cooperative", "day"], name="treatments_of_a_day"),
        ),
        migrations.AddConstraint(
            model_name="treatment",
            constraint=models.UniqueConstraint(
                fields=("batch", "plot"), name="one_treatment_a_plot_in_a_batch"
            ),
        ),
        migrations.AddIndex(
            model_name="task",
            index=models.Index(fields=["cooperative", "state", "due_on"], name="tasks_due"),
        ),
        migrations.AddConstraint(
            model_name="task",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "open")),
                fields=("plot", "reason", "condition"),
                name="one_open_task",
            ),
        ),
    ]

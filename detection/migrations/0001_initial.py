import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("devices", "0001_initial"),
        ("farm", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Photo",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("uuid", models.UUIDField()),
                (
                    "source",
                    models.CharField(
                        choices=[("node", "Camera node"), ("upload", "Upload"), ("scout", "Scout's phone")],
                        max_length=6,
                    ),
                ),
                ("longitude", models.FloatField(null=True)),
                ("latitude", models.FloatField(null=True)),
                ("taken_at", models.DateTimeField()),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("day", models.DateField()),
                ("impossible_time", models.CharField(blank=True, max_length=40)),
                ("image", models.FileField(blank=True, max_length=200, upload_to="")),
                ("pixels_dropped_at", models.DateTimeField(null=True)),
                ("name", models.CharField(blank=True, max_length=200)),
                ("sha256", models.CharField(max_length=64)),
                ("width", models.PositiveIntegerField(default=0)),
                ("height", models.PositiveIntegerField(default=0)),
                ("scene", models.CharField(blank=True, max_length=16)),
                ("is_drawing", models.BooleanField(default=False)),
                ("is_test", models.BooleanField(default=False)),
                ("is_repeat", models.BooleanField(default=False)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Waiting for analysis"),
                            ("analysed", "Analysed"),
                            ("failed", "Analysis failed"),
                        ],
                        default="pending",
                        max_length=8,
                    ),
                ),
                ("turn", models.PositiveIntegerField(default=0)),
                ("failure", models.CharField(blank=True, max_length=20)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("suspected", "Suspected"),
                            ("other", "Other damage"),
                            ("clear", "Nothing seen"),
                            ("unusable", "Unusable"),
                        ],
                        max_length=9,
                    ),
                ),
                ("leaf_blast", models.BooleanField(default=False)),
                ("brown_spot", models.BooleanField(default=False)),
                ("bacterial_blight", models.BooleanField(default=False)),
                ("leaf_folder", models.BooleanField(default=False)),
                ("reviewed_at", models.DateTimeField(null=True)),
                ("invites_review", models.BooleanField(default=False)),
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
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="photos",
                        to="devices.node",
                    ),
                ),
                (
                    "plot",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="photos",
                        to="farm.plot",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DailyTotal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("photos", models.PositiveIntegerField(default=0)),
                ("usable", models.PositiveIntegerField(default=0)),
                ("suspected", models.PositiveIntegerField(default=0)),
                ("other", models.PositiveIntegerField(default=0)),
                ("leaf_blast", models.PositiveIntegerField(default=0)),
                ("brown_spot", models.PositiveIntegerField(default=0)),
                ("bacterial_blight", models.PositiveIntegerField(default=0)),
                ("leaf_folder", models.PositiveIntegerField(default=0)),
                ("last_usable_at", models.DateTimeField(null=True)),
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
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="totals",
                        to="farm.plot",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=60, verbose_name="name")),
                ("file", models.FileField(max_length=200, upload_to="")),
                ("sha256", models.CharField(max_length=64)),
                ("size", models.PositiveIntegerField()),
                ("classes", models.JSONField(default=list)),
                ("class_map", models.JSONField(null=True)),
                ("uploaded_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                    "uploaded_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Comparison",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("waiting", models.JSONField(default=list)),
                ("answers", models.JSONField(default=list)),
                ("failed", models.BooleanField(default=False)),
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
                    "baseline",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="detection.modelversion",
                    ),
                ),
                (
                    "candidate",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="detection.modelversion",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Activation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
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
                    "version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="detection.modelversion",
                    ),
                ),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "photo",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="analysis",
                        serialize=False,
                        to="detection.photo",
                    ),
                ),
                ("model_sha256", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("suspected", "Suspected"),
                            ("other", "Other damage"),
                            ("clear", "Nothing seen"),
                            ("unusable", "Unusable"),
                        ],
                        max_length=9,
                    ),
                ),
                ("conditions", models.JSONField(default=list)),
                ("scores", models.JSONField(default=dict)),
                ("unusable_because", models.CharField(blank=True, max_length=12)),
                ("boxes", models.JSONField(default=list)),
                ("evidence", models.JSONField(default=dict)),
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
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "photo",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="review",
                        serialize=False,
                        to="detection.photo",
                    ),
                ),
                (
                    "verdict",
                    models.CharField(
                        choices=[
                            ("suspected", "Suspected"),
                            ("other", "Other damage"),
                            ("clear", "Nothing seen"),
                            ("unusable", "Unusable"),
                        ],
                        max_length=9,
                    ),
                ),
                ("conditions", models.JSONField(default=list)),
                ("boxes", models.JSONField(default=list)),
                ("boxes_checked", models.BooleanField(default=False)),
                (
                    "model_verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("suspected", "Suspected"),
                            ("other", "Other damage"),
                            ("clear", "Nothing seen"),
                            ("unusable", "Unusable"),
                        ],
                        max_length=9,
                    ),
                ),
                ("model_conditions", models.JSONField(default=list)),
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
            options={
                "abstract": False,
            },
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["plot", "cooperative", "taken_at"], name="photos_of_a_plot"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["node", "cooperative", "taken_at"], name="photos_of_a_node"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["cooperative", "taken_at"], name="photos_of_a_cooperative"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["plot", "day"], name="photos_of_a_day"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(fields=["sha256", "plot"], name="photos_by_bytes"),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(
                condition=models.Q(("invites_review", True)),
                fields=["cooperative", "reviewed_at", "taken_at"],
                name="photos_to_review",
            ),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(
                condition=models.Q(("reviewed_at__isnull", False)),
                fields=["cooperative", "reviewed_at"],
                name="reviewed_photos",
            ),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["turn", "id"], name="photo_queue"
            ),
        ),
        migrations.AddIndex(
            model_name="photo",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)),
                fields=["node", "user", "turn"],
                name="photo_backlogs",
            ),
        ),
        migrations.AddConstraint(
            model_name="photo",
            constraint=models.UniqueConstraint(fields=("uuid", "cooperative"), name="unique_photo_uuid"),
        ),
        migrations.AddIndex(
            model_name="dailytotal",
            index=models.Index(fields=["cooperative", "day", "plot"], name="totals_by_day"),
        ),
        migrations.AddConstraint(
            model_name="dailytotal",
            constraint=models.UniqueConstraint(fields=("plot", "day"), name="one_total_a_day"),
        ),
        migrations.AddConstraint(
            model_name="modelversion",
            constraint=models.UniqueConstraint(fields=("cooperative", "sha256"), name="unique_model_file"),
        ),
    ]

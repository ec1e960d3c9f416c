import datetime
import uuid

import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("detection", "0001_initial"),
        ("devices", "0001_initial"),
        ("farm", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("covers_until", models.DateTimeField()),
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
                    "member",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="farm.member"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Farmer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(blank=True, max_length=100, verbose_name="name")),
                ("phone", models.CharField(blank=True, max_length=16, verbose_name="mobile number")),
                ("email", models.EmailField(blank=True, max_length=254, verbose_name="email")),
                (
                    "language",
                    models.CharField(
                        choices=[("en", "English"), ("vi", "Tiếng Việt")],
                        default="vi",
                        max_length=2,
                        verbose_name="language",
                    ),
                ),
                ("unaccented", models.BooleanField(default=False, verbose_name="send texts without accents")),
                (
                    "consent",
                    models.CharField(
                        choices=[
                            ("none", "Has not agreed"),
                            ("given", "Gets warnings"),
                            ("withdrawn", "Left"),
                        ],
                        default="none",
                        max_length=10,
                    ),
                ),
                (
                    "consent_how",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("in_person", "In person"),
                            ("by_phone", "By phone call"),
                            ("on_paper", "On a signed form"),
                            ("import", "In an imported list"),
                            ("poster", "From the poster, with a code"),
                            ("keyword", "By text"),
                            ("email_link", "By the link in an email"),
                            ("provider", "Through the text provider"),
                            ("erasure", "By erasing their data"),
                        ],
                        max_length=12,
                    ),
                ),
                ("phone_failed_at", models.DateTimeField(blank=True, null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("erased_at", models.DateTimeField(blank=True, null=True)),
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
                    "plots",
                    models.ManyToManyField(
                        blank=True, related_name="farmers", to="farm.plot", verbose_name="plots"
                    ),
                ),
            ],
            options={
                "ordering": ["name", "id"],
            },
        ),
        migrations.CreateModel(
            name="ConsentEvent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("given", models.BooleanField()),
                (
                    "how",
                    models.CharField(
                        choices=[
                            ("in_person", "In person"),
                            ("by_phone", "By phone call"),
                            ("on_paper", "On a signed form"),
                            ("import", "In an imported list"),
                            ("poster", "From the poster, with a code"),
                            ("keyword", "By text"),
                            ("email_link", "By the link in an email"),
                            ("provider", "Through the text provider"),
                            ("erasure", "By erasing their data"),
                        ],
                        max_length=12,
                    ),
                ),
                ("note", models.CharField(blank=True, max_length=200)),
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
                    "recorded_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "farmer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consent_history",
                        to="alerts.farmer",
                    ),
                ),
            ],
            options={
                "ordering": ["-at", "-id"],
            },
        ),
        migrations.CreateModel(
            name="IncomingText",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("source_id", models.CharField(max_length=64)),
                ("sender", models.CharField(blank=True, max_length=32)),
                ("body", models.CharField(blank=True, max_length=500)),
                ("intent", models.CharField(blank=True, max_length=8)),
                ("received_at", models.DateTimeField()),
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
                "ordering": ["-received_at", "-id"],
            },
        ),
        migrations.CreateModel(
            name="JoinRequest",
            fields=[
                ("id", models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ("name", models.CharField(max_length=100)),
                ("phone", models.CharField(max_length=16)),
                ("language", models.CharField(max_length=2)),
                ("code", models.CharField(max_length=6)),
                ("guesses", models.PositiveSmallIntegerField(default=0)),
                ("visitor", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("confirmed_at", models.DateTimeField(null=True)),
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
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="farm.plot"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Message",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("due_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("key", models.CharField(max_length=200)),
                ("kind", models.CharField(choices=[("sms", "Text"), ("email", "Email")], max_length=5)),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("alert", "Warning"),
                            ("correction", "Correction"),
                            ("staff", "Notice to staff"),
                            ("reply", "Reply to a keyword"),
                            ("code", "Code for joining"),
                            ("test", "Test"),
                            ("signal", "Signal to a node"),
                        ],
                        max_length=10,
                    ),
                ),
                ("address", models.CharField(blank=True, max_length=254)),
                ("subject", models.CharField(blank=True, max_length=300)),
                ("body", models.TextField()),
                ("attachment", models.CharField(blank=True, max_length=300)),
                ("segments", models.PositiveSmallIntegerField(default=0)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "waiting"),
                            ("sending", "sending"),
                            ("sent", "sent"),
                            ("delivered", "delivered"),
                            ("unknown", "outcome unknown"),
                            ("failed", "failed"),
                            ("expired", "expired"),
                            ("cancelled", "cancelled"),
                        ],
                        default="queued",
                        max_length=10,
                    ),
                ),
                (
                    "reason",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("no_provider", "no provider"),
                            ("paused", "sending is paused"),
                            ("quiet_hours", "quiet hours"),
                            ("daily_cap", "daily cap reached"),
                            ("modem", "waiting for a modem"),
                            ("retry", "the last try failed"),
                            ("resend", "will be sent once more"),
                            ("refused", "every route failed"),
                            ("no_consent", "no consent"),
                            ("not_staff", "no longer a member"),
                            ("recalled", "no longer needed"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "route",
                    models.CharField(
                        blank=True,
                        choices=[("twilio", "Twilio"), ("modem", "Modem"), ("email", "Email")],
                        max_length=6,
                    ),
                ),
                ("recalled", models.BooleanField(default=False)),
                ("follow_up_at", models.DateTimeField(null=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("expires_at", models.DateTimeField()),
                ("sent_at", models.DateTimeField(null=True)),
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
                    "farmer",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="messages",
                        to="alerts.farmer",
                    ),
                ),
                (
                    "only_through",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="devices.node",
                    ),
                ),
                (
                    "photo",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="detection.photo",
                    ),
                ),
                ("sharers", models.ManyToManyField(related_name="shared_messages", to="alerts.farmer")),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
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
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("uuid", models.UUIDField(default=uuid.uuid4, unique=True)),
                (
                    "route",
                    models.CharField(
                        choices=[("twilio", "Twilio"), ("modem", "Modem"), ("email", "Email")], max_length=6
                    ),
                ),
                ("offline", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("started", "started"),
                            ("unknown", "outcome unknown"),
                            ("sent", "sent"),
                            ("temporary", "failed for now"),
                            ("refused", "refused"),
                            ("delivered", "delivered"),
                        ],
                        default="started",
                        max_length=10,
                    ),
                ),
                ("provider_id", models.CharField(blank=True, max_length=64)),
                ("code", models.CharField(blank=True, max_length=20)),
                ("detail", models.CharField(blank=True, max_length=200)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="devices.node",
                    ),
                ),
                (
                    "message",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="history",
                        to="alerts.message",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Notice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("subject", models.CharField(max_length=300)),
                ("body", models.TextField()),
                ("url", models.CharField(blank=True, max_length=300)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("read_at", models.DateTimeField(null=True)),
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
                        on_delete=django.db.models.deletion.CASCADE,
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
            name="Outbreak",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("condition", models.CharField(max_length=20)),
                ("problem", models.CharField(blank=True, max_length=40)),
                ("episode", models.PositiveIntegerField(default=1)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("open", "Needs a check"),
                            ("acknowledged", "Acknowledged"),
                            ("dismissed", "Dismissed"),
                            ("resolved", "Resolved"),
                        ],
                        default="open",
                        max_length=12,
                    ),
                ),
                ("worsening", models.BooleanField(default=False)),
                ("known_signs", models.PositiveIntegerField(default=0)),
                ("seen", models.JSONField(blank=True, default=list)),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("logged_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_evidence_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("confirmed_at", models.DateTimeField(blank=True, null=True)),
                ("vouched_for", models.BooleanField(default=False)),
                ("announced_at", models.DateTimeField(blank=True, null=True)),
                ("node_reported", models.BooleanField(default=False)),
                ("neighbours_warned_at", models.DateTimeField(blank=True, null=True)),
                ("acknowledged_at", models.DateTimeField(blank=True, null=True)),
                ("escalated_at", models.DateTimeField(blank=True, null=True)),
                ("closed_at", models.DateTimeField(blank=True, null=True)),
                (
                    "cooperative",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="farm.cooperative",
                    ),
                ),
                ("evidence", models.ManyToManyField(blank=True, related_name="+", to="detection.photo")),
                (
                    "photo",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="detection.photo",
                    ),
                ),
                (
                    "plot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="outbreaks", to="farm.plot"
                    ),
                ),
                (
                    "season",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="farm.season",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="message",
            name="outbreak",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="messages",
                to="alerts.outbreak",
            ),
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("opened", "Opened from photos"),
                            ("reported", "Opened after a visit"),
                            ("adopted", "Opened by a node while it was offline"),
                            ("announced", "Warning queued for the plot's farmers"),
                            ("nobody", "Nobody to warn: the plot has no farmer who takes messages"),
                            ("worsened", "Getting worse"),
                            ("weakened", "Some photos were ruled out"),
                            ("acknowledged", "Acknowledged"),
                            ("confirmed", "Confirmed"),
                            ("unconfirmed", "The review that confirmed it was changed"),
                            ("neighbours", "Warning queued for neighbours"),
                            ("escalated", "Admins told: nobody had looked for a day"),
                            ("dismissed", "Dismissed as a false alarm"),
                            ("overturned", "Dismissed: its photos were ruled out"),
                            ("corrected", "Correction queued for those who were warned"),
                            ("resolved", "Resolved"),
                            ("faded", "Resolved: recent photos no longer show it"),
                            ("harvested", "Closed: the crop was harvested or the plot archived"),
                        ],
                        max_length=12,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("note", models.TextField(blank=True)),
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
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "outbreak",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="alerts.outbreak",
                    ),
                ),
            ],
            options={
                "ordering": ["at", "id"],
            },
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("visit", "Visit"), ("treatment", "Treatment")],
                        default="visit",
                        max_length=10,
                        verbose_name="kind",
                    ),
                ),
                ("on", models.DateField(verbose_name="date")),
                (
                    "finding",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("present", "Found it"),
                            ("absent", "Found nothing"),
                            ("unsure", "Not sure"),
                        ],
                        max_length=8,
                    ),
                ),
                ("condition", models.CharField(blank=True, max_length=20)),
                ("problem", models.CharField(blank=True, max_length=40)),
                ("note", models.TextField(blank=True, max_length=2000, verbose_name="note")),
                ("logged_at", models.DateTimeField(default=django.utils.timezone.now)),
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
                    "outbreak",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="visits",
                        to="alerts.outbreak",
                    ),
                ),
                (
                    "plot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="visits", to="farm.plot"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-on", "-id"],
            },
        ),
        migrations.CreateModel(
            name="AlertPolicy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "sensitivity",
                    models.CharField(
                        choices=[
                            ("early", "Early: warn at the first signs, and accept more false alarms"),
                            ("balanced", "Balanced: warn when the signs are repeated or very clear"),
                            ("cautious", "Cautious: rarely a false alarm, but warnings come days later"),
                        ],
                        default="balanced",
                        max_length=10,
                        verbose_name="how soon to warn",
                    ),
                ),
                ("review_first", models.BooleanField(default=False)),
                (
                    "nearby_metres",
                    models.PositiveIntegerField(
                        default=300,
                        help_text="Only for a confirmed outbreak. 0 turns it off.",
                        validators=[django.core.validators.MaxValueValidator(5000)],
                        verbose_name="warn neighbours within (metres)",
                    ),
                ),
                ("quiet_from", models.TimeField(default=datetime.time(21, 0), verbose_name="no texts from")),
                (
                    "quiet_until",
                    models.TimeField(
                        default=datetime.time(6, 0),
                        help_text="Local time. Make the two equal to text at any hour.",
                        verbose_name="until",
                    ),
                ),
                (
                    "daily_cap",
                    models.PositiveSmallIntegerField(
                        default=3,
                        validators=[
                            django.core.validators.MinValueValidator(1),
                            django.core.validators.MaxValueValidator(20),
                        ],
                        verbose_name="most texts to one farmer in a day",
                    ),
                ),
                (
                    "monthly_segment_budget",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="Admins are warned as it runs out, but alerts still go. 0 means no budget.",
                        verbose_name="monthly budget (text segments)",
                    ),
                ),
                (
                    "segment_price",
                    models.DecimalField(
                        blank=True,
                        decimal_places=4,
                        help_text="Used only to show what a text to a whole field will cost.",
                        max_digits=10,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                        verbose_name="price of a segment",
                    ),
                ),
                ("currency", models.CharField(blank=True, max_length=3, verbose_name="currency")),
                (
                    "sender_name",
                    models.CharField(
                        blank=True,
                        help_text="A short name, or your registered brand name. Leave empty for the cooperative's name.",
                        max_length=30,
                        verbose_name="name in texts",
                    ),
                ),
                (
                    "help_phone",
                    models.CharField(
                        blank=True,
                        help_text="Where farmers can call for help, or to stop texts.",
                        max_length=20,
                        verbose_name="office phone",
                    ),
                ),
                (
                    "unaccented",
                    models.BooleanField(
                        default=False,
                        help_text="A text then takes one segment instead of two, and shows on the oldest phones.",
                        verbose_name="text new farmers without accents",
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
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("cooperative",), name="one_alert_policy")],
            },
        ),
        migrations.CreateModel(
            name="Departure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("at", models.DateTimeField()),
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
                    models.UniqueConstraint(fields=("cooperative", "digest"), name="one_departure")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="farmer",
            index=models.Index(fields=["cooperative", "phone"], name="farmer_phone"),
        ),
        migrations.AddConstraint(
            model_name="farmer",
            constraint=models.CheckConstraint(
                condition=models.Q(("consent", "given"), ("email", ""), ("phone", ""), _negated=True),
                name="consent_needs_an_address",
            ),
        ),
        migrations.AddConstraint(
            model_name="incomingtext",
            constraint=models.UniqueConstraint(fields=("cooperative", "source_id"), name="one_incoming_text"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["cooperative", "started_at"], name="attempt_time"),
        ),
        migrations.AddIndex(
            model_name="attempt",
            index=models.Index(fields=["node", "started_at"], name="attempt_node"),
        ),
        migrations.AddConstraint(
            model_name="notice",
            constraint=models.UniqueConstraint(fields=("cooperative", "key", "user"), name="told_once"),
        ),
        migrations.AddIndex(
            model_name="outbreak",
            index=models.Index(fields=["cooperative", "closed_at"], name="alerts_outb_coopera_ac1c77_idx"),
        ),
        migrations.AddConstraint(
            model_name="outbreak",
            constraint=models.UniqueConstraint(
                condition=models.Q(("closed_at", None)),
                fields=("plot", "condition", "problem"),
                name="one_open_outbreak",
            ),
        ),
        migrations.AddConstraint(
            model_name="outbreak",
            constraint=models.UniqueConstraint(
                fields=("plot", "condition", "episode"), name="one_outbreak_an_episode"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="message_due"
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["cooperative", "state"], name="message_state"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("follow_up_at__isnull", False)),
                fields=["follow_up_at"],
                name="message_follow_up",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["cooperative", "key", "address"], name="message_key"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["cooperative", "address"], name="message_address"),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(fields=["cooperative", "created_at"], name="message_time"),
        ),
        migrations.AddConstraint(
            model_name="message",
            constraint=models.UniqueConstraint(
                condition=models.Q(("address", ""), _negated=True),
                fields=("cooperative", "key", "kind", "address"),
                name="one_message_an_address",
            ),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(fields=["cooperative", "on"], name="alerts_visi_coopera_c29d2e_idx"),
        ),
        migrations.AddIndex(
            model_name="visit",
            index=models.Index(fields=["plot", "on"], name="alerts_visi_plot_id_d403b5_idx"),
        ),
    ]

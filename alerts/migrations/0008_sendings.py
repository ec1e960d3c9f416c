import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("alerts", "0007_more_causes"),
        ("detection", "0005_learning"),
        ("farm", "0007_imports"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Addressee",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("nearby", models.BooleanField(default=False)),
                (
                    "left_out",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("left", "Left the list"),
                            ("no_consent", "Has not agreed to messages"),
                            ("lately", "Warned of this lately"),
                            ("no_route", "No route can carry this message to them"),
                        ],
                        max_length=10,
                    ),
                ),
                ("withdrawn", models.BooleanField(default=False)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Advice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("condition", models.CharField(max_length=40)),
                ("language", models.CharField(max_length=8)),
                ("text", models.CharField(max_length=300)),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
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
                            ("warn", "Warn farmers"),
                            ("release", "Tell the plots' farmers to look"),
                            ("confirm", "Confirm, and tell nobody"),
                            ("look", "Send someone to look"),
                            ("dismiss", "False alarm"),
                            ("resolve", "It is over"),
                            ("undo", "Undo"),
                        ],
                        max_length=7,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("before", models.JSONField(default=dict)),
                ("undone_at", models.DateTimeField(null=True)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Sending",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("alert", "Warning"),
                            ("correction", "Correction"),
                            ("advice", "Advice"),
                            ("broadcast", "Announcement"),
                            ("staff", "Notice to staff"),
                            ("reply", "Reply to a keyword"),
                            ("code", "Code for joining"),
                            ("test", "Test"),
                            ("signal", "Signal to a node"),
                        ],
                        max_length=10,
                    ),
                ),
                ("condition", models.CharField(blank=True, max_length=40)),
                ("problem", models.CharField(blank=True, max_length=40)),
                ("from_photos", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("goes_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "ordering": ["-id"],
            },
        ),
        migrations.RemoveConstraint(
            model_name="outbreak",
            name="one_outbreak_an_episode",
        ),
        migrations.AddField(
            model_name="outbreak",
            name="awaits_warning",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="outbreak",
            name="lapsed",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="outbreak",
            name="opened_as",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="outbreak",
            name="origin",
            field=models.CharField(
                blank=True,
                choices=[("photos", "Photos"), ("review", "Review"), ("person", "Person")],
                max_length=6,
            ),
        ),
        migrations.AddField(
            model_name="outbreak",
            name="signs",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="outbreak",
            name="suspected_as",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="visit",
            name="uuid",
            field=models.UUIDField(blank=True, null=True),
        ),
        migrations.AlterField(
            model_name="alertpolicy",
            name="daily_cap",
            field=models.PositiveSmallIntegerField(
                default=3,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(20),
                ],
                verbose_name="most warnings to one farmer in a day",
            ),
        ),
        migrations.AlterField(
            model_name="alertpolicy",
            name="review_first",
            field=models.BooleanField(default=True),
        ),
        migrations.AlterField(
            model_name="alertpolicy",
            name="segment_price",
            field=models.DecimalField(
                blank=True,
                decimal_places=4,
                help_text="Used to show the cost before anything is sent.",
                max_digits=10,
                null=True,
                validators=[django.core.validators.MinValueValidator(0)],
                verbose_name="price of a segment",
            ),
        ),
        migrations.AlterField(
            model_name="alertpolicy",
            name="sensitivity",
            field=models.CharField(
                choices=[
                    ("early", "Early: at the first signs, with more false alarms"),
                    ("balanced", "Balanced: when the signs are repeated and clear"),
                    ("cautious", "Cautious: rarely a false alarm, but days later"),
                ],
                default="balanced",
                max_length=10,
                verbose_name="how soon photos open an outbreak",
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="kind",
            field=models.CharField(
                choices=[
                    ("opened", "Opened from photos"),
                    ("reviewed", "Opened from a photo that a person confirmed"),
                    ("reported", "Opened after a visit or survey"),
                    ("adopted", "Opened by a node while it was offline"),
                    ("announced", "Warning queued"),
                    ("nobody", "Nobody to warn: the plot has no farmer who takes messages"),
                    ("worsened", "Getting worse"),
                    ("weakened", "Some photos were ruled out"),
                    ("acknowledged", "Acknowledged"),
                    ("look", "Someone was sent to look"),
                    ("confirmed", "Confirmed"),
                    ("undone", "The last decision was undone"),
                    ("unconfirmed", "The review that confirmed it was changed"),
                    ("neighbours", "Warning queued for neighbours"),
                    ("escalated", "Admins told: nobody had decided"),
                    ("dismissed", "Dismissed as a false alarm"),
                    ("overturned", "Dismissed: its photos no longer show enough"),
                    ("merged", "Closed: it is the problem of another outbreak on this plot"),
                    ("corrected", "Correction queued for those who were warned"),
                    ("resolved", "Resolved"),
                    ("faded", "Resolved: recent photos no longer show it"),
                    ("harvested", "Closed: the crop was harvested or the plot archived"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="message",
            name="purpose",
            field=models.CharField(
                choices=[
                    ("alert", "Warning"),
                    ("correction", "Correction"),
                    ("advice", "Advice"),
                    ("broadcast", "Announcement"),
                    ("staff", "Notice to staff"),
                    ("reply", "Reply to a keyword"),
                    ("code", "Code for joining"),
                    ("test", "Test"),
                    ("signal", "Signal to a node"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="message",
            name="reason",
            field=models.CharField(
                blank=True,
                choices=[
                    ("countdown", "it can still be cancelled"),
                    ("no_provider", "no provider"),
                    ("paused", "sending is paused"),
                    ("clock", "the server's clock may be wrong"),
                    ("restored", "it was waiting when the backup was made"),
                    ("quiet_hours", "quiet hours"),
                    ("daily_cap", "daily cap reached"),
                    ("modem", "waiting for a modem"),
                    ("retry", "the last try failed"),
                    ("resting", "its route has a fault"),
                    ("limit", "the route's hourly limit is reached"),
                    ("resend", "asking the provider"),
                    ("free_text", "no route takes free text, only registered wording"),
                    ("unapproved", "this wording is not approved on any route yet"),
                    ("contact", "the route forbids phone numbers and links"),
                    ("country", "no route reaches that country"),
                    ("refused", "every route failed"),
                    ("no_consent", "no consent"),
                    ("not_staff", "no longer a member"),
                    ("recalled", "no longer needed"),
                    ("by_hand", "by a manager"),
                ],
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="outbreak",
            name="condition",
            field=models.CharField(max_length=40),
        ),
        migrations.AlterField(
            model_name="outbreak",
            name="status",
            field=models.CharField(
                choices=[
                    ("open", "Needs a check"),
                    ("acknowledged", "Being checked"),
                    ("dismissed", "Dismissed"),
                    ("resolved", "Resolved"),
                ],
                default="open",
                max_length=12,
            ),
        ),
        migrations.AlterField(
            model_name="visit",
            name="condition",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddConstraint(
            model_name="outbreak",
            constraint=models.UniqueConstraint(
                condition=models.Q(("opened_as", ""), _negated=True),
                fields=("plot", "opened_as", "episode"),
                name="one_outbreak_an_episode",
            ),
        ),
        migrations.AddConstraint(
            model_name="visit",
            constraint=models.UniqueConstraint(fields=("cooperative", "uuid"), name="unique_visit_uuid"),
        ),
        migrations.AddField(
            model_name="addressee",
            name="cooperative",
            field=models.ForeignKey(
                editable=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="farm.cooperative",
            ),
        ),
        migrations.AddField(
            model_name="addressee",
            name="farmer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="alerts.farmer"
            ),
        ),
        migrations.AddField(
            model_name="addressee",
            name="outbreak",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="addressees",
                to="alerts.outbreak",
            ),
        ),
        migrations.AddField(
            model_name="addressee",
            name="plot",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="farm.plot",
            ),
        ),
        migrations.AddField(
            model_name="advice",
            name="cooperative",
            field=models.ForeignKey(
                editable=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="farm.cooperative",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="cooperative",
            field=models.ForeignKey(
                editable=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="farm.cooperative",
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="outbreaks",
            field=models.ManyToManyField(related_name="decisions", to="alerts.outbreak"),
        ),
        migrations.AddField(
            model_name="decision",
            name="undoes",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="alerts.decision"
            ),
        ),
        migrations.AddField(
            model_name="decision",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="addressee",
            name="withdrawn_by",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="alerts.decision"
            ),
        ),
        migrations.AddField(
            model_name="sending",
            name="cooperative",
            field=models.ForeignKey(
                editable=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="farm.cooperative",
            ),
        ),
        migrations.AddField(
            model_name="sending",
            name="decision",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="sendings",
                to="alerts.decision",
            ),
        ),
        migrations.AddField(
            model_name="sending",
            name="user",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="addressee",
            name="sending",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="addressees", to="alerts.sending"
            ),
        ),
        migrations.AddField(
            model_name="message",
            name="sending",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="messages",
                to="alerts.sending",
            ),
        ),
        migrations.AddConstraint(
            model_name="advice",
            constraint=models.UniqueConstraint(
                fields=("cooperative", "condition", "language"), name="one_advice"
            ),
        ),
    ]

"""Photos, their results and their totals, made by the database itself.

A camera takes 4 photos a day, and any other plot gets 2 every 8 days. Over 200 days that is 200 a plot.
"""

import io
import json
from datetime import timedelta

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from benchmarks.cooperative.land import Farm
from benchmarks.cooperative.writing import Writer
from detection.models import Analysis, DailyTotal, Photo, Review
from devices.models.nodes import NodeDay, Placement
from farm.models.land import Plot
from paddyrules.catalogue import CATALOGUE
from paddyvision.sketches import sketch

DAYS = 200
SEEN = list(CATALOGUE)[:4]
FILE = "made-up.jpg"


def take(writer: Writer, farm: Farm) -> None:
    if not default_storage.exists(FILE):
        sketch("leaf_blast", 1).resize((1920, 1080)).save(file := io.BytesIO(), "JPEG", quality=85)
        default_storage.save(FILE, ContentFile(file.getvalue()))
    ops = writer.connection.ops
    moments = [
        (ago, s, writer.moment(ago) - timedelta(minutes=40 - 10 * s)) for ago in range(DAYS) for s in range(4)
    ]
    with writer.connection.cursor() as cursor:
        kind = "text" if writer.is_sqlite else "timestamptz"
        cursor.execute(f"CREATE TEMPORARY TABLE shots (ago int, shot int, at {kind}, day date)")
        cursor.executemany(
            "INSERT INTO shots VALUES (%s, %s, %s, %s)",
            [
                (ago, shot, ops.adapt_datetimefield_value(at), str(writer.cooperative.day_of(at)))
                for ago, shot, at in sorted(moments, key=lambda moment: moment[2])
            ],
        )
        _photos(writer)
        own = f"{Placement._meta.db_table} WHERE cooperative_id = {writer.cooperative.pk}"
        days = f"(SELECT DISTINCT day FROM shots) days CROSS JOIN {own}"
        writer.select_into(NodeDay, days, node="node_id", day="day", hours=str(2**23 - 1))
        cursor.execute("DROP TABLE shots")
    _results(writer, farm.staff["manager"].user_id)


def _photos(writer: Writer) -> None:
    # Day by day, as they would arrive, so that one plot's rows lie scattered through the table.
    shots = f"""(
        SELECT plot.id AS plot_id, node_id, ago, shot, at, day,
            (plot.id * 7919 + ago * 104729 + shot * 1299709) %% 997 AS luck,
            (plot.id * {DAYS} + ago) * 4 + shot AS number
        FROM shots CROSS JOIN {Plot._meta.db_table} plot
        LEFT JOIN {Placement._meta.db_table} place ON place.plot_id = plot.id
        WHERE plot.cooperative_id = {writer.cooperative.pk}
            AND (node_id IS NOT NULL OR shot < 2 AND (ago + plot.id) %% 8 = 0)
        {"" if writer.is_sqlite else "ORDER BY at"}
    ) taken"""
    named = " ".join(f"WHEN {index} THEN ' {name} '" for index, name in enumerate(SEEN))
    writer.select_into(
        Photo,
        shots,
        plot="plot_id",
        node="node_id",
        uuid="printf('%%032x', number)" if writer.is_sqlite else "lpad(to_hex(number), 32, '0')::uuid",
        sha256="lower(hex(randomblob(32)))" if writer.is_sqlite else "repeat(md5(number::text), 2)",
        source="CASE WHEN node_id IS NULL THEN 'scout' ELSE 'node' END",
        day="day",
        taken_at="at",
        received_at="at",
        due_at="NULL",
        image=f"'{FILE}'",
        width="1920",
        height="1080",
        status="'analysed'",
        verdict="CASE WHEN luck < 20 THEN 'suspected' WHEN luck < 30 THEN 'other' "
        "WHEN luck < 80 THEN 'unusable' ELSE 'clear' END",
        condition_keys=f"CASE luck / 5 {named} ELSE '' END",
        invites_review="luck < 30 OR luck > 981",
        reviewed_at="CASE WHEN luck < 30 AND luck %% 5 = 0 AND ago > 0 THEN at END",
    )


def _results(writer: Writer, reviewer: int) -> None:
    def by_condition(otherwise: object, value: object) -> str:
        """JSON in which NAME stands for the photo's condition."""
        cases = " ".join(f"WHEN ' {n} ' THEN '{json.dumps(value).replace('NAME', n)}'" for n in SEEN)
        return f"CASE condition_keys {cases} ELSE '{json.dumps(otherwise)}' END{as_json}"

    as_json, unindexed = ("", "NOT INDEXED") if writer.is_sqlite else ("::jsonb", "")
    mine = f"{Photo._meta.db_table} {unindexed} WHERE cooperative_id = {writer.cooperative.pk}"
    conditions = by_condition([], ["NAME"])
    answer = {"photo": "id", "verdict": "verdict", "conditions": conditions}
    writer.select_into(
        Analysis,
        mine,
        **answer,
        scores=by_condition({"other": 0.1}, {"NAME": 0.8, "other": 0.1}),
        boxes=by_condition([], [{"condition": "NAME", "confidence": 0.8, "box": [100, 100, 300, 200]}]),
        evidence=by_condition({}, {"NAME": {"strength": 0.8, "lesions": 1}}),
    )
    writer.select_into(
        Review,
        f"{mine} AND reviewed_at IS NOT NULL",
        **answer,
        user=str(reviewer),
        model_verdict="verdict",
        model_conditions=conditions,
    )

    def count(test: str) -> str:
        return f"count(*) FILTER (WHERE {test})"

    showing = {name: count(f"condition_keys = ' {name} '") for name in SEEN}
    pairs = ", ".join(f"'{name}', nullif({photos}, 0)" for name, photos in showing.items())
    writer.select_into(
        DailyTotal,
        f"{mine} GROUP BY day, plot_id ORDER BY day, plot_id",
        plot="plot_id",
        day="day",
        photos="count(*)",
        usable=count("verdict != 'unusable'"),
        suspected=count("verdict = 'suspected'"),
        other=count("verdict = 'other'"),
        last_usable_at="max(taken_at) FILTER (WHERE verdict != 'unusable')",
        conditions=f"json_patch('{{}}', json_object({pairs}))"  # patching drops the nulls
        if writer.is_sqlite
        else f"jsonb_strip_nulls(jsonb_build_object({pairs}))",
    )

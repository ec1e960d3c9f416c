from collections import defaultdict
from typing import Any

from django.db import migrations, models
from django.db.models import Case, Q, Value, When
from django.db.models.functions import Concat

COLUMNS = ("leaf_blast", "brown_spot", "bacterial_blight", "leaf_folder")
BATCH = 900


def copy_columns(apps: Any, schema_editor: Any) -> None:
    photos: models.QuerySet[Any] = models.QuerySet(apps.get_model("detection", "Photo"))
    keys = [Case(When(**{name: True}, then=Value(f" {name}")), default=Value("")) for name in COLUMNS]
    showing = Q(*((name, True) for name in COLUMNS), _connector=Q.OR)
    photos.filter(showing).update(condition_keys=Concat(*keys, Value(" ")))

    totals: models.QuerySet[Any] = models.QuerySet(apps.get_model("detection", "DailyTotal"))
    alike = defaultdict(list)
    for pk, *counts in totals.exclude(**dict.fromkeys(COLUMNS, 0)).values_list("pk", *COLUMNS):
        alike[tuple(counts)].append(pk)
    for counts, pks in alike.items():
        conditions = {name: count for name, count in sorted(zip(COLUMNS, counts, strict=True)) if count}
        for start in range(0, len(pks), BATCH):
            totals.filter(pk__in=pks[start : start + BATCH]).update(conditions=conditions)


class Migration(migrations.Migration):
    dependencies = [("detection", "0001_initial")]

    operations = [
        migrations.AddField("photo", "condition_keys", models.TextField(blank=True)),
        migrations.AddField("dailytotal", "conditions", models.JSONField(default=dict)),
        migrations.AddField("analysis", "second_opinion", models.BooleanField(default=False)),
        migrations.AddField("analysis", "likeliest", models.JSONField(default=list)),
        migrations.RunPython(copy_columns),
    ]

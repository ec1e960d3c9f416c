from collections import defaultdict
from typing import Any

from django.db import migrations
from django.db.models import F, QuerySet

BATCH = 900


def decide_first(apps: Any, schema_editor: Any) -> None:
    QuerySet(apps.get_model("alerts.AlertPolicy")).update(review_first=True)
    outbreaks: QuerySet[Any] = QuerySet(apps.get_model("alerts.Outbreak"))
    outbreaks.update(opened_as=F("condition"))
    outbreaks.filter(events__kind="reported").update(origin="person")
    QuerySet(apps.get_model("alerts.Message")).filter(key__startswith="broadcast:").update(
        purpose="broadcast"
    )
    # A warning that waits for the morning must not go on a model's word. A manager is asked instead.
    waiting: QuerySet[Any] = QuerySet(apps.get_model("alerts.Message")).filter(
        purpose="alert", state="queued", outbreak__in=outbreaks.filter(confirmed_at=None)
    )
    ended = {"recalled": True, "follow_up_at": None, "due_at": None}
    waiting.filter(history__outcome="unknown").update(state="unknown", reason="", **ended)
    waiting.update(state="cancelled", reason="recalled", route="", **ended)


def list_addressees(apps: Any, schema_editor: Any) -> None:
    """Earlier messages become sendings, so that they are counted, not repeated, and corrected."""
    Message, Sending, Addressee = (
        apps.get_model("alerts", name) for name in ("Message", "Sending", "Addressee")
    )
    messages: QuerySet[Any] = QuerySet(Message).filter(
        purpose__in=("alert", "correction", "broadcast"), farmer__isnull=False
    )
    news = defaultdict(list)
    for message in (
        messages.select_related("outbreak").prefetch_related("sharers", "farmer__plots").order_by("pk")
    ):
        # A key may end in a number that set a failed message aside.
        parts = message.key.split(":")
        news[message.cooperative_id, *parts[: 5 if parts[0] == "outbreak" else 2]].append(message)
    for (cooperative_id, *_, topic), alike in news.items():
        first, outbreak = alike[0], alike[0].outbreak
        sending: Any = QuerySet(Sending).create(
            cooperative_id=cooperative_id,
            purpose=first.purpose,
            condition=outbreak.condition if outbreak else "",
            problem=outbreak.problem if outbreak else "",
            from_photos=topic == "alert" and not (outbreak and outbreak.neighbours_warned_at),
            created_at=first.created_at,
            goes_at=first.created_at,
        )
        plots: dict[int, Any] = {}
        for message in alike:
            own = next((plot.pk for plot in message.farmer.plots.all()), None)
            plot_id = outbreak and ((own if topic == "nearby" else None) or outbreak.plot_id)
            plots |= dict.fromkeys(
                [message.farmer_id, *(sharer.pk for sharer in message.sharers.all())], plot_id
            )
        shared = {
            "cooperative_id": cooperative_id,
            "sending": sending,
            "outbreak": outbreak,
            "nearby": topic == "nearby",
        }
        shared["withdrawn"] = first.purpose == "alert" and bool(outbreak) and outbreak.status == "dismissed"
        QuerySet(Addressee).bulk_create(
            Addressee(farmer_id=pk, plot_id=plot, **shared) for pk, plot in plots.items()
        )
        for start in range(0, len(alike), BATCH):
            QuerySet(Message).filter(pk__in=[m.pk for m in alike[start : start + BATCH]]).update(
                sending=sending
            )


class Migration(migrations.Migration):
    dependencies = [("alerts", "0008_sendings")]

    operations = [migrations.RunPython(decide_first), migrations.RunPython(list_addressees)]

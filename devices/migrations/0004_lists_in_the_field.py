from datetime import timedelta
from hashlib import sha256
from typing import Any

from django.db import migrations


def note_lists_in_the_field(apps: Any, schema_editor: Any) -> None:
    """Nodes that are offline now hold a list, and will report on it."""
    for duty in apps.get_model("devices", "FallbackDuty").objects.all():
        farmers = apps.get_model("alerts", "Farmer").objects.filter(plots=duty.plot_id)
        members = apps.get_model("farm", "Member").objects.filter(cooperative=duty.cooperative_id)
        phones = {
            "farmers": farmers.values_list("phone", flat=True),
            "managers": members.filter(role__in=["admin", "manager"]).values_list("user__phone", flat=True),
        }
        apps.get_model("devices", "Handout").objects.create(
            cooperative_id=duty.cooperative_id,
            node_id=duty.node_id,
            plot_id=duty.plot_id,
            may_warn_farmers=True,
            since=duty.until - timedelta(hours=72),
            until=duty.until,
            **{
                name: [sha256(f"{duty.cooperative_id}:{phone}".encode()).hexdigest() for phone in listed]
                for name, listed in phones.items()
            },
        )


class Migration(migrations.Migration):
    dependencies = [("alerts", "0001_initial"), ("devices", "0003_what_nodes_were_given_and_said")]

    operations = [migrations.RunPython(note_lists_in_the_field, migrations.RunPython.noop)]

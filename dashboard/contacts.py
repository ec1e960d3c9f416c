from collections import defaultdict
from collections.abc import Collection

from alerts.models.farmers import Farmer
from farm.models.people import Member, Right


def farmers_by_plot(reader: Member, plot_ids: Collection[int]) -> defaultdict[int, list[Farmer]]:
    """Empty for a member who may not see farmers' numbers, so that no template can show them by mistake."""
    farmers: defaultdict[int, list[Farmer]] = defaultdict(list)
    if reader.may(Right.MANAGE):
        links = Farmer.plots.through.objects.filter(plot__in=plot_ids, farmer__erased_at=None)
        for link in links.select_related("farmer").order_by("farmer__name", "farmer"):
            farmers[link.plot_id].append(link.farmer)
    return farmers

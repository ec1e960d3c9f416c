"""Drafts what farmers are told of outbreaks. However many of their plots it concerns, each gets one text."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet, prefetch_related_objects
from django.utils import timezone

from alerts.models.farmers import Consent, Farmer
from alerts.models.messages import Purpose
from alerts.models.outbreaks import Outbreak, name_of
from alerts.models.policy import AlertPolicy
from alerts.models.sendings import Addressee, LeftOut
from alerts.outbreaks.letters import letter
from alerts.outbreaks.links import warning_link
from alerts.outbreaks.situation import Crop
from alerts.overview.epidemics import around
from alerts.sending import errands, fates
from alerts.sending.drafts import Draft
from farm.land.locating import nearest_of
from farm.models.land import Plot, Season
from paddyrules.wording import News, compose

# As a disease crosses a field, each confirmed plot would otherwise warn the same people again.
ONE_WARNING_IN = timedelta(days=14)
PLOTS_NAMED = 3


class Audience(NamedTuple):
    people: int
    on_the_plots: int
    neighbours: int


def draft_warning(
    outbreaks: Sequence[Outbreak],
    only: Collection[int] | None = None,
    beside: Sequence[Draft] = (),
    **fields: Any,
) -> Draft:
    """A person's warning of one problem, to the plots' farmers and their neighbours, or `only` to some.

    It skips those whom the warnings `beside` it, which are not stored yet, tell of the same problem.
    """
    first = outbreaks[0]
    draft = Draft(
        first.cooperative, Purpose.ALERT, condition=first.condition, problem=first.problem, **fields
    )
    addressees = _audience(outbreaks, draft.policy.nearby_metres)
    same = (other for other in beside if other.sending.name == first.name)
    told = {a.farmer.address for other in same for a in other.addressees if not a.left_out}
    addressees = [a for a in addressees if a.farmer.address not in told]
    if only is not None:
        addressees = [a for a in addressees if a.farmer_id in only and not a.left_out]
    for readers in draft.readers(addressees):
        own = [reader for reader in readers if not reader.nearby]
        write(draft, "found" if own else "nearby", readers, own or readers[:1])
    return draft


def would_warn(outbreaks: Sequence[Outbreak]) -> Audience:
    """Those whom `draft_warning` would tell. An epidemic concerns thousands, so only their ids are read."""
    stricken = {outbreak.plot_id for outbreak in outbreaks}
    near = _growing_near(stricken, AlertPolicy.of(outbreaks[0].cooperative).nearby_metres)
    links = Farmer.plots.through.objects.filter(plot__in=[*stricken, *near], farmer__consent=Consent.GIVEN)
    rows = list(links.values_list("farmer", "plot", "farmer__phone", "farmer__email"))
    anyhow, of_their_own = _told(outbreaks, _warned_of(outbreaks[0]), outbreaks[0].name)
    addresses = {farmer: phone or email for farmer, _plot, phone, email in rows}
    own = {farmer for farmer, plot, *_ in rows if plot in stricken}
    on_the_plots = sum(addresses[farmer] not in of_their_own for farmer in own)
    neighbours = sum(addresses[farmer] not in anyhow for farmer in addresses.keys() - own)
    return Audience(on_the_plots + neighbours, on_the_plots, neighbours)


def _warned_of(outbreak: Outbreak) -> QuerySet[Addressee]:
    return fates.standing().filter(sending__condition=outbreak.condition)


def _audience(outbreaks: Sequence[Outbreak], metres: int) -> list[Addressee]:
    addressees, first = _concerned(outbreaks, at_risk(outbreaks, metres)), outbreaks[0]
    _leave_out_the_told(addressees, outbreaks, _warned_of(first), first.name)
    return addressees


def draft_suspicion(outbreaks: Sequence[Outbreak], *, named: bool, **fields: Any) -> Draft:
    """What photos show, to the plots' own farmers.

    One who was ever sent it, whatever came of that, is not again.
    """
    first = outbreaks[0]
    condition = first.condition if named else ""
    draft = Draft(first.cooperative, Purpose.ALERT, condition=condition, from_photos=True, **fields)
    tried = set(
        fates.standing().filter(outbreak__in=outbreaks, nearby=False).values_list("outbreak", "farmer")
    )
    addressees = [a for a in _concerned(outbreaks, {}) if (a.outbreak_id, a.farmer_id) not in tried]
    _leave_out_the_told(addressees, outbreaks, fates.standing(), None)
    for readers in draft.readers(addressees):
        write(draft, "alert" if named else "damage", readers, readers)
    return draft


def draft_advice(outbreaks: Sequence[Outbreak]) -> Draft:
    first = outbreaks[0]
    draft = Draft(first.cooperative, Purpose.ADVICE, condition=first.condition, problem=first.problem)
    for readers in draft.readers(_concerned(outbreaks, {})):
        write(draft, "advice", readers, readers)
    return draft


def write(
    draft: Draft, kind: str, readers: Sequence[Addressee], about: Sequence[Addressee], **options: Any
) -> None:
    """One message for `readers`, who share a phone. It names the plots of `about`."""
    farmer, outbreak = about[0].farmer, about[0].outbreak
    plots = sorted({addressee.plot for addressee in about if addressee.plot}, key=lambda plot: plot.code)
    if outbreak is None:
        raise ValueError("Only a broadcast is about no outbreak.")
    codes = ", ".join(plot.code for plot in plots[:PLOTS_NAMED])
    if len(plots) > PLOTS_NAMED:
        codes += f" +{len(plots) - PLOTS_NAMED}"
    places = [Crop(plot).place(draft.sender, codes) for plot in plots]
    # If any of the crops is too young to spray, the text says so.
    place = max(places, key=lambda place: place.is_young(draft.today))
    news = News(place, draft.sending.condition, draft.today, draft.sending.problem)
    advice = draft.advice.get(farmer.language, "")
    email = None
    if any(reader.farmer.email for reader in readers):
        email = letter(kind, news, farmer.language, warning_link(outbreak, plots[0], farmer.language), advice)
    draft.tell(
        readers,
        compose(kind, news, farmer.language, farmer.unaccented, advice),
        email,
        outbreak_id=outbreak.pk,
        photo_id=None if kind == "correction" else outbreak.photo_id,
        **options,
    )


def at_risk(outbreaks: Sequence[Outbreak], metres: int) -> dict[Plot, Outbreak]:
    """The growing plots within reach of these outbreaks, each with the nearest of them, nearest first."""
    by_plot = {outbreak.plot_id: outbreak for outbreak in outbreaks}
    near = _growing_near(by_plot, metres)
    plots = Plot.objects.prefetch_related("seasons").in_bulk(near)
    return {plots[plot_id]: by_plot[source] for plot_id, source in near.items()}


def _growing_near(plot_ids: Collection[int], metres: int) -> dict[int, int]:
    """Without those that `Crop` takes for paused."""
    near = nearest_of(plot_ids, metres) if metres else {}
    errands.expect(near.__len__)
    seasons = Season.objects.filter(plot__in=near).values_list("plot", flat=True)
    paused = set(seasons) - set(seasons.filter(harvested_on=None))
    return {plot_id: source for plot_id, source in near.items() if plot_id not in paused}


def alike(outbreak: Outbreak, among: QuerySet[Outbreak]) -> list[Outbreak]:
    rows = among.filter(condition=outbreak.condition).select_related("plot", "cooperative").defer("seen")
    return [other for other in rows.order_by("pk") if other.name == outbreak.name]


def farmers_by_plot(plot_ids: Iterable[int]) -> Iterator[tuple[Farmer, int]]:
    """Whether they take messages or not."""
    links = Farmer.plots.through.objects.filter(plot__in=list(plot_ids))
    errands.expect(links.count)
    farmers = Farmer.objects.filter(pk__in=links.values("farmer")).in_bulk()
    for farmer_id, plot_id in links.order_by("farmer_id", "plot_id").values_list("farmer", "plot"):
        yield farmers[farmer_id], plot_id


def _concerned(outbreaks: Sequence[Outbreak], near: dict[Plot, Outbreak]) -> list[Addressee]:
    """A farmer once for each stricken plot of theirs, or else once for their plot that is nearest to one."""
    prefetch_related_objects([outbreak.plot for outbreak in outbreaks], "seasons")
    stricken = {outbreak.plot_id: outbreak for outbreak in outbreaks}
    ranks = {plot.pk: (rank, plot) for rank, plot in enumerate(near)}
    plots = defaultdict(list)
    for farmer, plot_id in farmers_by_plot({*stricken, *ranks}):
        plots[farmer].append(plot_id)
    own, neighbours = [], []
    for farmer, plot_ids in plots.items():
        if theirs := [stricken[plot_id] for plot_id in plot_ids if plot_id in stricken]:
            own += [Addressee(farmer=farmer, outbreak=outbreak, plot=outbreak.plot) for outbreak in theirs]
        else:
            _, plot = min(ranks[plot_id] for plot_id in plot_ids)
            neighbours.append(Addressee(farmer=farmer, outbreak=near[plot], plot=plot, nearby=True))
    return own + neighbours


def _leave_out_the_told(
    addressees: list[Addressee],
    outbreaks: Sequence[Outbreak],
    warned: QuerySet[Addressee],
    name: tuple[str, str] | None,
) -> None:
    """Any warning lately will do for a neighbour.

    A stricken farmer needs one about a plot in this epidemic.
    """
    if not addressees:
        return
    anyhow, of_their_own = _told(outbreaks, warned, name)
    for addressee in addressees:
        if addressee.farmer.address in (anyhow if addressee.nearby else of_their_own):
            addressee.left_out = LeftOut.LATELY


def _told(
    outbreaks: Sequence[Outbreak], warned: QuerySet[Addressee], name: tuple[str, str] | None
) -> tuple[set[str], set[str]]:
    """The addresses that were warned lately, and those warned of their own plot in this epidemic."""
    epidemic = {outbreak.pk for outbreak in around(outbreaks)}
    lately = Q(sending__created_at__gt=timezone.now() - ONE_WARNING_IN) | Q(outbreak__in=outbreaks)
    ids = ("sending_id", "farmer_id", "outbreak_id", "nearby")
    more = ("sending__condition", "sending__problem", "farmer__phone", "farmer__email")
    rows: list[Any] = list(warned.filter(lately).values_list(*ids, *more, named=True))
    known, anyhow, of_their_own = fates.Fates(row.sending_id for row in rows), set(), set()
    for row in rows:
        if not known.never_went(row) and name in (
            None,
            name_of(row.sending__condition, row.sending__problem),
        ):
            anyhow.add(address := row.farmer__phone or row.farmer__email)
            if not row.nearby and row.outbreak_id in epidemic:
                of_their_own.add(address)
    return anyhow, of_their_own

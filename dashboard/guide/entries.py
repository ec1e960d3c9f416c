"""What the field guide says. It names no pesticide: products are the extension officer's to choose."""

from dataclasses import dataclass

from django.utils.text import capfirst
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from paddyrules.conditions import BACTERIAL_BLIGHT, BROWN_SPOT, LEAF_BLAST, LEAF_FOLDER, condition_name

OTHER = "other"


@dataclass(frozen=True)
class Entry:
    condition: str
    cause: StrOrPromise
    check: StrOrPromise  # the one look that settles it in the field
    signs: list[StrOrPromise]
    look_alikes: list[StrOrPromise]
    weather: list[StrOrPromise]
    actions: list[StrOrPromise]
    futile: list[StrOrPromise]

    @property
    def name(self) -> str:
        if self.condition == OTHER:
            return gettext("Other damage")
        return str(capfirst(condition_name(self.condition, get_language())))

    @property
    def drawing(self) -> str:
        return "" if self.condition == OTHER else f"guide/{self.condition}.svg"


_BLAST = Entry(
    LEAF_BLAST,
    cause=_("A fungus. It can kill young plants; leaves resist it better as the crop ages."),
    check=_("Look for spots that are pointed at both ends, grey in the middle and brown at the edge."),
    signs=[
        _("Spots shaped like a spindle or a diamond, lying along the leaf."),
        _("Each spot has a grey centre and a brown edge."),
        _("In a bad attack the spots join and the leaf dries."),
    ],
    look_alikes=[_("Brown spot is round or oval, often with a yellow ring. Blast spots have pointed ends.")],
    weather=[
        _("Long showers, heavy dew and cool days, at about 20 to 28 °C."),
        _("A field whose soil has dried out."),
    ],
    actions=[
        _("Give no more nitrogen while new spots appear."),
        _("Keep water standing in the field."),
        _("Look again in a few days. If it reaches the new leaves, call the extension officer."),
        _("Next season, sow clean seed of a resistant variety."),
    ],
    futile=[
        _("Fertiliser to green the crop up. Nitrogen makes blast worse."),
        _("Draining the field. Dry soil favours blast."),
    ],
)

_BROWN_SPOT = Entry(
    BROWN_SPOT,
    cause=_("A fungus of hungry or thirsty crops. It matters most from the end of tillering."),
    check=_("Look for many small, round brown spots, some with a yellow ring."),
    signs=[
        _("Round or oval brown spots, scattered over the leaf."),
        _("Older spots have a grey centre and a yellow ring."),
    ],
    look_alikes=[
        _("Young blast spots are round too. Find the largest spots: blast has pointed ends."),
    ],
    weather=[
        _("Very humid air, above 85 percent, at anything from 16 to 36 °C."),
        _("Leaves that stay wet for 8 hours or more."),
        _("Poor soil, or a field that is not flooded."),
    ],
    actions=[
        _("Ask the extension officer what the soil lacks, and correct it."),
        _("Do not let the field dry out."),
        _("After harvest, plough the straw in."),
        _("Before sowing, hold the seed in water at 53 to 54 °C for 10 to 12 minutes. Use a thermometer."),
    ],
    futile=[_("Treating the leaves and leaving the soil as it is. The spots come back in a hungry crop.")],
)

_BLIGHT = Entry(
    BACTERIAL_BLIGHT,
    cause=_("A bacterium, spread by wind, rain and water."),
    check=_(
        "Cut across a sick leaf and stand it in clear water. A cloudy thread from the cut confirms blight."
    ),
    signs=[
        _("Yellow stripes with a wavy edge that run down from the leaf tip, then dry to a straw colour."),
        _("Drops of ooze on the stripes, early in the morning."),
        _("Seedlings wilt."),
    ],
    look_alikes=[
        _("Tips dried by drought or age give no cloudy thread in water."),
        _("Leaf folder leaves white streaks, on a leaf that is tied with silk."),
    ],
    weather=[
        _("Warm days, at 25 to 34 °C, with humidity above 70 percent."),
        _("Storms, above all in a crop that had much nitrogen."),
    ],
    actions=[
        _("Cut back on nitrogen."),
        _("Drain the field well, and not into a neighbour's."),
        _("Clear the weeds now, and the stubble after harvest."),
        _("If it spreads, call the extension officer."),
        _("Next season, sow a resistant variety."),
    ],
    futile=[
        _("Products meant for blast. They act on a fungus, and this is a bacterium."),
        _("More nitrogen. It makes blight worse."),
    ],
)

_FOLDER = Entry(
    LEAF_FOLDER,
    cause=_("The caterpillar of a small moth. It looks worse than it is: a young crop grows out of it."),
    check=_("Open a folded leaf and look for silk threads and a caterpillar."),
    signs=[
        _("Leaves folded along their length and tied with silk."),
        _("White streaks along the leaf, where the green has been scraped off."),
    ],
    look_alikes=[
        _("Hispa beetles leave white streaks too, but do not tie the leaf."),
        _("Bacterial blight is yellow, starts at the tip and has a wavy edge."),
    ],
    weather=[
        _("Humid weather, shade and grassy weeds."),
        _("Heavy fertiliser, and earlier spraying that killed its natural enemies."),
    ],
    actions=[
        _("In the first 30 days after transplanting, or 40 after sowing, leave it. The plants recover."),
        _("In an older crop, count 100 leaves. If 15 or more are damaged, call the extension officer."),
        _("Spare the spiders and wasps that eat it."),
        _("Go easy on nitrogen, and clear grassy weeds."),
    ],
    futile=[
        _("Spraying a young crop. It kills the natural enemies and invites planthoppers."),
        _("Counting moths. Many moths often come to little damage."),
    ],
)

_OTHER = Entry(
    OTHER,
    cause=_("Damage that is none of the four problems that PaddyWatch can name."),
    check=_("Look at whole plants, stems and roots too, and at how far the patch reaches."),
    signs=[_("Yellow, stunted, wilted or chewed plants, or spots and streaks of another kind.")],
    look_alikes=[_("An unusual case of one of the four can end up here. Compare it with their signs.")],
    weather=[],
    actions=[
        _("Take close photos of several leaves, and one of the whole patch."),
        _("Tell the manager, and show a whole plant to the extension officer."),
    ],
    futile=[_("Spraying before the cause is known.")],
)

ENTRIES = {entry.condition: entry for entry in (_BLAST, _BROWN_SPOT, _BLIGHT, _FOLDER, _OTHER)}

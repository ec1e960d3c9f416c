"""Records of change, written in the transaction that makes the change."""

from collections.abc import Iterable

from django.forms import BaseForm
from django.utils.translation import gettext as _

from farm.background.wakeups import wake
from farm.models.changes import ChangedPlot, LogEntry
from farm.models.cooperative import Cooperative
from farm.models.people import Member


def mark_changed(cooperative: Cooperative, plot_ids: Iterable[int], *, can_wait: bool = False) -> None:
    """Asks alerts to look at these plots again, without calling up into it."""
    rows = [ChangedPlot(cooperative=cooperative, plot_id=pk, can_wait=can_wait) for pk in set(plot_ids)]
    if ChangedPlot.objects.bulk_create(rows):
        wake("messages.assess")


def described(form: BaseForm, names: Iterable[str]) -> str:
    """These fields' new values, in the words of the form."""

    def shown(name: str) -> object:
        value = form.cleaned_data[name]
        choices = {str(key): label for key, label in getattr(form.fields[name], "choices", ())}
        plain = {"True": _("On"), "False": _("Off"), "None": "–", "": "–"}
        return (plain | choices).get(str(value), value)

    return "; ".join(f"{form[name].label}: {shown(name)}" for name in names)


def log(member: Member, sentence: str, **values: object) -> None:
    """Mark `sentence` with gettext_noop. The log cannot be erased, so no farmer's name or number goes in."""
    LogEntry.objects.create(
        cooperative=member.cooperative,
        user=member.user,
        sentence=sentence,
        values={name: str(value) for name, value in values.items()},
    )

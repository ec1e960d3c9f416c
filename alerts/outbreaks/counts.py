"""What surveys do to outbreaks. A count over the threshold confirms one, and a manager does the rest."""

from datetime import timedelta

from django.utils import translation

from alerts.models.messages import Purpose
from alerts.models.outbreaks import Decision, Outbreak
from alerts.outbreaks import deciding, staff
from alerts.outbreaks.situation import Situation
from alerts.sending.drafts import dispatch
from surveys.models import OVER, Survey
from surveys.results import CURRENT_DAYS, current_counts, standing_surveys

_CLOSING = (Decision.Kind.DISMISS, Decision.Kind.RESOLVE)


def follow_counts(situation: Situation) -> None:
    """Call before anything reads `situation.outbreaks`, which this changes."""
    plot = situation.plot
    news = Survey.objects.filter(plot=plot, is_news=True)
    changed = set(news.values_list("condition", flat=True))
    if changed:
        news.update(is_news=False)
    if situation.crop.paused:
        return
    _take_back_the_groundless(situation)
    counts = current_counts(plot.cooperative.today(), [plot.pk]).get(plot.pk, {}) if changed else {}
    for condition in sorted(changed & counts.keys()):
        survey = counts[condition]
        outbreaks = Outbreak.objects.filter(plot=plot, condition=condition).defer("seen")
        outbreak = outbreaks.filter(closed_at=None).first()
        # Whoever closed one after the count came in has had their say on that count.
        overruled = outbreaks.filter(
            closed_at__gte=survey.recorded_at,
            decisions__kind__in=_CLOSING,
            decisions__user__isnull=False,
            decisions__undone_at=None,
        )
        if survey.is_over and (outbreak or not overruled.exists()):
            _confirm(survey, outbreak)
        elif outbreak and survey.is_below and not _predates(survey, outbreak):
            staff.tell_of_count(outbreak, survey)


def _predates(survey: Survey, outbreak: Outbreak) -> bool:
    """A count cannot speak of what photos showed on a later day."""
    return (
        survey.day < survey.cooperative.day_of(outbreak.opened_at)
        and outbreak.origin != Outbreak.Origin.PERSON
    )


def _confirm(survey: Survey, outbreak: Outbreak | None) -> None:
    outbreak = outbreak or deciding.open_outbreak(
        survey.plot, survey.condition, survey.problem, user=survey.user
    )
    if not outbreak.vouched_for:
        with translation.override(survey.cooperative.language):
            note = survey.reading
        deciding.confirm([outbreak], survey.user, note)
        Decision.objects.filter(pk=outbreak.decisions.latest("pk").pk).update(kind=Decision.Kind.COUNT)
        outbreak.refresh_from_db()
    staff.tell_of_count(outbreak, survey)


def _take_back_the_groundless(situation: Situation) -> None:
    """Undoes a confirmation whose count has since been corrected, withdrawn or regraded."""
    confirmations = Decision.objects.filter(
        kind=Decision.Kind.COUNT, undone_at=None, outbreaks__plot=situation.plot, outbreaks__closed_at=None
    )
    for decision in confirmations:
        outbreak = decision.outbreaks.get()
        since = situation.rules.day_of(decision.at) - timedelta(days=CURRENT_DAYS)
        surveys = standing_surveys().filter(plot=situation.plot, condition=outbreak.condition, day__gt=since)
        if surveys.filter(level__in=OVER).exists() or surveys.filter(lost=True).exists():
            continue
        # To take back advice would text farmers, and that is a person's to see first.
        advised = outbreak.addressees.filter(sending__purpose=Purpose.ADVICE, left_out="", withdrawn=False)
        if deciding.why_final(decision) or advised.exists():
            staff.tell_count_changed(outbreak, decision)
            continue
        dispatch(deciding.undo(decision, None))
        outbreak.refresh_from_db()
        rests_on_nothing = not (
            outbreak.confirmed_at or outbreak.visits.exists() or outbreak.evidence.exists()
        )
        if outbreak.origin == Outbreak.Origin.PERSON and rests_on_nothing:
            dispatch(deciding.dismiss([outbreak], None))

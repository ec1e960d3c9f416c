"""What a count does to an outbreak, and what it leaves to a manager."""

from alerts.models.farmers import Farmer
from alerts.models.notices import Notice
from alerts.models.outbreaks import Outbreak
from farm.models.land import Hamlet, Plot
from surveys.models import OwnProblem
from surveys.recording import correct_survey, withdraw_survey
from surveys.thresholds import set_thresholds
from tests.support import world
from tests.support.outbox import send
from tests.support.outbreaks import assess, break_out, decide, farmer_of, go_ahead, tell_at_once, texts
from tests.support.surveys import count


def press(member, survey, decision):
    client = world.logged_in(member)
    url = f"{survey.get_absolute_url()}decide/"
    return go_ahead(client, client.post(url, {"decision": decision}, follow=True))


def test_a_count_over_threshold_opens_a_confirmed_outbreak_and_texts_no_farmer(coop, manager, plot):
    farmer_of(plot), tell_at_once(coop)
    survey = count(world.make_member(coop, "scout"), plot, 2000, "brown_planthopper", per_m2=True)
    assess(), assess()
    outbreak = Outbreak.objects.get()
    assert (outbreak.condition, outbreak.state, outbreak.awaits_decision) == (
        "brown_planthopper",
        "Confirmed",
        True,
    )
    assert texts() == []
    assert (
        Notice.objects.get().body == "The count is 2,000 hoppers/m². Farmers are not told until you decide."
    )
    assert "2,000 hoppers/m²" in world.logged_in(manager).get(outbreak.get_absolute_url()).text
    press(manager, survey, "warn")
    assert ["brown planthopper found on plot A1" in text for text in texts()] == [True]


def test_a_cooperatives_own_problem_with_no_threshold_can_be_warned_of(coop, manager, plot):
    farmer_of(plot)
    survey = count(manager, plot, 40, OwnProblem.objects.create(cooperative=coop, name="thrips").key)
    assess()
    assert not Outbreak.objects.exists()
    press(manager, survey, "confirm")
    assess()
    decide(manager, Outbreak.objects.get(), "warn")
    assert ["thrips found on plot A1" in text for text in texts()] == [True]


def test_old_and_light_counts_open_nothing(manager, plot):
    count(manager, plot, 90, days_ago=10), count(manager, plot, 15, "sheath_blight")
    assess()
    assert not Outbreak.objects.exists()


def test_a_count_confirms_what_photos_suspected_until_it_is_withdrawn(manager, plot):
    outbreak = break_out(plot)
    survey = count(manager, plot, 30)
    assess()
    assert Outbreak.objects.get(pk=outbreak.pk).confirmed_at
    withdraw_survey(manager, survey)
    assess()
    assert Outbreak.objects.values_list("confirmed_at", "closed_at").get() == (None, None)


def test_a_slip_that_is_corrected_takes_its_outbreak_with_it_and_a_lower_threshold_brings_one(manager, plot):
    survey = count(manager, plot, 70)
    assess()
    correct_survey(manager, survey, points=[{"examined": 100, "affected": 7}])
    assess()
    assert Outbreak.objects.get().status == "dismissed"
    set_thresholds(manager, "leaf_blast", "percent", {survey.stage: 5}, "Province")
    assess()
    assert Outbreak.objects.get(closed_at=None).confirmed_at


def test_once_farmers_are_warned_a_changed_count_is_put_to_the_manager(manager, plot):
    farmer_of(plot)
    survey = count(manager, plot, 70)
    press(manager, survey, "warn")
    withdraw_survey(manager, survey)
    assess()
    assert Outbreak.objects.get().closed_at is None
    assert Notice.objects.filter(subject__contains="has changed").count() == len(texts()) == 1
    assert press(manager, survey, "warn").status_code == 404


def test_once_farmers_are_advised_a_changed_count_texts_nobody(manager, plot, twilio):
    farmer_of(plot)
    survey = count(manager, plot, 70)
    assess()
    decide(manager, Outbreak.objects.get(), "advise")
    send()
    withdraw_survey(manager, survey)
    assess()
    assert Notice.objects.filter(subject__contains="has changed").count() == len(texts()) == 1


def test_a_managers_dismissal_stands_against_the_same_count(manager, plot):
    survey = count(manager, plot, 70)
    assess()
    decide(manager, Outbreak.objects.get(), "dismiss")
    correct_survey(manager, survey, note="Windy")
    assess()
    assert not Outbreak.objects.filter(closed_at=None).exists()


def test_a_clean_count_offers_to_dismiss_the_outbreak(manager, plot):
    outbreak = break_out(plot)
    survey = count(manager, plot, 0)
    assess()
    assert Notice.objects.filter(subject="Leaf blast is below the threshold on plot A1").exists()
    page = world.logged_in(manager).get(survey.get_absolute_url()).text
    assert (
        f'btn-primary" formaction="{outbreak.get_absolute_url()}decide/" name="decision" value="dismiss"'
        in page
    )


def test_a_hamlets_text_reaches_those_who_live_or_farm_there(coop, manager, plot):
    hamlet, elsewhere = Hamlet.objects.create(cooperative=coop, name="Thôn 1"), world.make_plot(coop, "B1")
    Plot.objects.filter(pk=plot.pk).update(hamlet=hamlet)
    phones = ["+84912000001", "+84912000002", "+84912000003"]
    for own, phone in zip((plot, elsewhere, elsewhere), phones, strict=True):
        farmer_of(own, phone)
    Farmer.objects.filter(phone=phones[1]).update(hamlet=hamlet)
    client = world.logged_in(manager)
    go_ahead(client, client.post("/c/dong-tam/text-a-field/", {"hamlet": hamlet.pk, "message": "Meet at 7"}))
    assert [len(texts(phone)) for phone in phones] == [1, 1, 0]

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from alerts.models.outbreaks import Outbreak
from alerts.overview.epidemics import decisions_waiting, group, open_epidemics
from tests.support.history import outbreak_on, plot_at, words
from tests.support.outbox import send
from tests.support.outbreaks import decide, farmer_of, page_of, texts, undo
from tests.support.surveys import count
from tests.support.world import logged_in


@pytest.fixture
def five(coop):
    """One farmer's five plots in a row, each with an outbreak."""
    plots = [plot_at(coop, f"A{number}", 400 * number) for number in range(5)]
    farmer_of(plots[0]).plots.set(plots)
    return [outbreak_on(plot) for plot in plots]


def together(manager, outbreaks, decision):
    return decide(
        manager, outbreaks[0], decision, together=1, outbreaks=[outbreak.pk for outbreak in outbreaks]
    )


def test_one_problem_on_a_chain_of_near_plots_in_one_period_is_one_epidemic(coop, five, manager):
    outbreak_on(plot_at(coop, "Far", 5000))
    outbreak_on(five[0].plot, "brown_spot")
    assert sorted(len(epidemic.outbreaks) for epidemic in open_epidemics()) == [1, 1, 5]
    assert "Leaf blast on 5 plots" in words(logged_in(manager).get(page_of("list", coop)))

    outbreak_on(five[1].plot, days_ago=60, closed_days_ago=40)
    assert sorted(len(epidemic.outbreaks) for epidemic in group(Outbreak.objects.all())) == [1, 1, 1, 5]


def test_an_epidemic_is_decided_and_undone_together_and_a_farmer_gets_one_text(coop, five, manager, twilio):
    assert "Leaf blast on 5 plots" in words(logged_in(manager).get(open_epidemics()[0].get_absolute_url()))
    together(manager, five, "warn")
    send()
    assert ["found on plot A0, A1, A2 +2" in text for text in texts()] == [True]
    assert decisions_waiting() == []

    undo(manager, five[3])
    assert "1 told, then withdrawn" in words(logged_in(manager).get(page_of("list", coop)))
    assert ["was wrong" in text for text in texts()] == [False, True]
    assert len(decisions_waiting()[0].waiting) == 5


def test_a_warning_names_the_suspected_plots_that_it_would_confirm(coop, five, manager):
    count(manager, five[0].plot, 30)
    together(manager, five[:1], "confirm")
    client, ticked = logged_in(manager), [outbreak.pk for outbreak in five[:3]]
    said = words(client.get(open_epidemics()[0].get_absolute_url()))
    assert "30% of leaves Heavy" in said
    assert said.count("Not counted") == 4
    answers = {"decision": "warn", "together": "1", "outbreaks": ticked}
    preview = words(client.post(f"/c/{coop.slug}/outbreaks/{five[0].pk}/decide/", answers))
    assert "This also confirms the outbreak on A1, A2, which" in preview


def test_an_epidemic_is_partly_confirmed_until_every_plot_is(five, manager):
    client, page = logged_in(manager), open_epidemics()[0].get_absolute_url()
    assert "Partly confirmed" not in words(client.get(page))
    together(manager, five[:2], "confirm")
    said = words(client.get(page))
    assert all(part in said for part in ("Partly confirmed", "A1 Confirmed", "A2 Suspected"))
    assert "Partly confirmed" in words(client.get("/c/dong-tam/outbreaks/"))
    together(manager, five[2:], "confirm")
    assert "Partly confirmed" not in words(client.get(page))


def test_the_preview_says_that_its_warnings_are_examples(five, manager):
    farmer_of(five[0].plot, phone="+12025550177")
    page = logged_in(manager).post(
        page_of("decide", five[0].cooperative, five[0].pk), {"decision": "warn"}, follow=True
    )
    assert "These are examples" in words(page)


def test_a_farmer_gets_one_text_when_the_plots_are_decided_one_by_one(five, manager):
    for outbreak in five:
        page = decide(manager, outbreak, "warn")
    assert len(texts()) == 1
    assert "Warned of this lately" in words(page)


@pytest.mark.parametrize(
    ("went", "said"), [(True, ["A0, A1", "plot A0 was wrong"]), (False, ["found on plot A1."])]
)
def test_dismissing_one_plot_takes_back_only_what_was_said_of_it(five, manager, twilio, went, said):
    together(manager, five[:2], "warn")
    if went:
        send()
    decide(manager, five[0], "dismiss")
    assert all(part in text for part, text in zip(said, texts(), strict=True))


def test_queries_do_not_grow_with_an_epidemic(coop, manager):
    def queries(plots, east):
        outbreaks = [outbreak_on(plot_at(coop, f"{east}-{n}", east + 110 * n)) for n in range(plots)]
        for n, outbreak in enumerate(outbreaks):
            farmer_of(outbreak.plot, f"+8491{east + n:07}", email=f"{east + n}@example.org")
            farmer_of(plot_at(coop, f"near {east}-{n}", east + 110 * n + 1), f"+8496{east + n:07}")
        with CaptureQueriesContext(connection) as asked:
            together(manager, outbreaks, "warn")
            for page in (page_of("list", coop), page_of("epidemic", coop, outbreaks[0].pk)):
                logged_in(manager).get(page)
            together(manager, outbreaks, "dismiss")
        return len(asked)

    queries(2, 0)
    assert queries(8, 10_000) == queries(2, 20_000)

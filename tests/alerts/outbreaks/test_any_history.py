"""Whatever people review, decide and undo, and whenever farmers come and go, every phone's texts add up.

That holds where a person decides, where farmers are told at once, and across changes between the two.

The judge is what the provider was handed, beside a record of the decisions that is kept here.
"""

import re
from collections import Counter
from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from alerts.farmers.consent import give, withdraw
from alerts.models.farmers import Consent, How
from alerts.models.outbreaks import Decision, Outbreak
from alerts.outbreaks import at_once, deciding
from alerts.sending.drafts import dispatch
from alerts.sending.step import Refused
from detection.review.corrections import save_review, withdraw_review
from paddyrules.languages import pack_of
from tests.support.history import plot_at
from tests.support.outbox import send
from tests.support.outbreaks import assess, farmer_of, finding, set_policy

NAMES = {"leaf_blast": "leaf blast", "brown_spot": "brown spot"}
WARNING = re.compile(r": (?P<name>[a-z ]+) found (?P<where>on|NEAR) plot (?P<plots>[\w, ]+)\.")
CORRECTION = re.compile(r"our (?P<name>[a-z ]+) warning for plot (?P<plots>[\w, ]+) was wrong")
SUSPICION = re.compile(r": (?:(?P<name>[a-z ]+) suspected|photos show damage) on plot (?P<plots>[\w, ]+)\.")
DAMAGE = pack_of("en").texts["unnamed"]
STRICKEN = st.sampled_from(["A", "B"])
ANY = st.integers(0, 20)


def test_nobody_is_warned_without_a_decision_or_twice_and_each_withdrawn_warning_is_corrected_once(
    coop, manager, twilio, clock
):
    set_policy(coop, daily_cap=20)
    plots = {code: plot_at(coop, code, metres) for code, metres in (("A", 0), ("B", 200), ("C", 100))}
    farms = {"+84911111111": "A", "+84922222222": "AB", "+84933333333": "C"}  # each is near all the others
    farmers = [farmer_of(plots[codes[0]], phone) for phone, codes in farms.items()]
    farmers[1].plots.add(plots["B"])
    kinds_seen, start = set(), timezone.now()

    class History(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            clock.move_to(start)
            self.rollback = transaction.atomic()
            self.rollback.__enter__()
            self.read, self.photos = len(twilio.texts), []
            self.standing = {}  # by outbreak: the plot and the name that a person has decided to warn of
            self.before = {}  # `standing` of its outbreaks, before each decision
            self.believed = {phone: set() for phone in farms}  # (name, plot, where), told and not corrected
            self.ever_left, self.owed = set(), Counter()
            # Texts on a model's word, as (name, plot): those not corrected, and those that have been untrue.
            self.suspected, self.shaken = {phone: set() for phone in farms}, set()
            for farmer in farmers:
                farmer.refresh_from_db()

        @initialize(tells_at_once=st.booleans(), sure=st.booleans(), wait=st.booleans())
        def break_out(self, tells_at_once, sure, wait):
            self.switch(tells_at_once, release=False)
            for code in "AABB":
                self.photograph(code, "leaf_blast", sure)
            self.let_pass(40 * wait)

        @rule(code=STRICKEN, condition=st.sampled_from([*NAMES, None]), sure=st.booleans())
        def photograph(self, code, condition, sure):
            scene = f"leaf {len(self.photos)}"
            self.photos.append(finding(plots[code], scene, condition=condition, second_opinion=sure))
            assess()

        @rule(tells_at_once=st.booleans(), release=st.booleans())
        def switch(self, tells_at_once, release):
            self.tells_at_once = tells_at_once
            set_policy(coop, review_first=not tells_at_once)
            if not tells_at_once:
                at_once.stop(coop)
            elif release and at_once.waiting():
                dispatch(deciding.release(at_once.waiting(), manager.user), manager.user)

        @invariant()
        def note_what_is_untrue(self):
            self.shaken |= {
                (phone, *s) for phone in farms for s in self.suspected[phone] if not self.shows(*s)
            }

        def shows(self, name, plot):
            there = Outbreak.objects.filter(plot__code=plot, closed_at=None).values_list(
                "condition", flat=True
            )
            return any(name in (DAMAGE, NAMES[condition]) for condition in there)

        @rule(which=ANY, answer=st.sampled_from([*NAMES, "clear", None]))
        def review(self, which, answer):
            photo = self.photos[which % len(self.photos)]
            if answer is None:
                withdraw_review(photo, manager)
            else:
                save_review(photo, manager, "clear" if answer == "clear" else "suspected", [answer])
            assess()

        @rule(codes=st.sets(STRICKEN, min_size=1), name=st.sampled_from(list(NAMES)), wait=st.booleans())
        def warn(self, codes, name, wait):
            self.decide(
                codes, lambda chosen: deciding.warn(chosen, manager.user, name=(name, "")), name, wait
            )

        @rule(codes=st.sets(STRICKEN, min_size=1), wait=st.booleans())
        def dismiss(self, codes, wait):
            self.decide(codes, lambda chosen: deciding.dismiss(chosen, manager.user), None, wait)

        @rule(codes=st.sets(STRICKEN, min_size=1))
        def send_someone(self, codes):
            self.decide(codes, lambda chosen: deciding.look(chosen, manager.user), ..., False)

        def decide(self, codes, act, name, wait):
            if chosen := list(Outbreak.objects.filter(plot__code__in=codes, closed_at=None)):
                was = dict(self.standing)
                dispatch(act(chosen), manager.user)
                for outbreak in Outbreak.objects.filter(pk__in=[outbreak.pk for outbreak in chosen]):
                    if name is not ...:
                        is_warned = name and not outbreak.closed_at  # or it gave way to its namesake
                        self.standing[outbreak.pk] = is_warned and (NAMES[name], outbreak.plot.code)
                self.before[Decision.objects.latest("pk").pk] = {o.pk: was.get(o.pk) for o in chosen}
                self.let_pass(40 * wait)

        @precondition(lambda self: self.before)
        @rule(back=st.integers(1, 2), wait=st.booleans())
        def undo(self, back, wait):
            self.take_back(sorted(self.before)[-back:][0], wait)

        def take_back(self, pk, wait):
            try:
                dispatch(deciding.undo(Decision.objects.get(pk=pk), manager.user), manager.user)
            except Refused:
                return
            was = {outbreak: self.standing.get(outbreak) for outbreak in self.before[pk]}
            self.standing |= self.before.pop(pk)
            if undoing := Decision.objects.filter(undoes=pk, undone_at=None).first():
                self.before[undoing.pk] = was
            self.let_pass(40 * wait)

        @rule(farmer=st.sampled_from(farmers))
        def leave_or_return(self, farmer):
            (withdraw if farmer.consent == Consent.GIVEN else give)(farmer, How.KEYWORD)
            self.ever_left.add(farmer.phone)

        @rule(seconds=st.sampled_from([10, 40, 6 * 3600]))
        def let_pass(self, seconds):
            clock.shift(timedelta(seconds=seconds))
            assess()
            self.note_what_is_untrue()
            send()
            new, self.read = twilio.texts[self.read :], len(twilio.texts)
            # Texts of one moment reach the provider in any order.
            for text in sorted(new, key=lambda text: not CORRECTION.search(text.body)):
                self.judge(text.to, text.body)

        def is_true(self, name, plot, where):
            standing = set(self.standing.values())
            return (
                (name, plot) in standing if where == "on" else any((name, code) in standing for code in plots)
            )

        def judge(self, phone, body):
            assert next(farmer for farmer in farmers if farmer.phone == phone).consent == Consent.GIVEN
            believed = self.believed[phone]
            if said := WARNING.search(body):
                kinds_seen.add(said["where"])
                news = {(said["name"], plot, said["where"]) for plot in said["plots"].split(", ")}
                assert all(self.is_true(*each) for each in news), f"no decision stands behind: {body}"
                # One who had left was owed no correction, so may rightly hear the same again.
                assert phone in self.ever_left or not news & believed, f"told twice: {body}"
                believed |= news
            elif said := SUSPICION.search(body):
                kinds_seen.add("suspected" if said["name"] else "damage")
                assert self.tells_at_once, f"on a model's word, where a person decides: {body}"
                news = {(said["name"] or DAMAGE, plot) for plot in said["plots"].split(", ")}
                assert all(plot in farms[phone] and self.shows(name, plot) for name, plot in news), body
                told = {plot for _, plot in self.suspected[phone]} | {e[1] for e in believed if e[2] == "on"}
                assert phone in self.ever_left or not told & {plot for _, plot in news}, f"told twice: {body}"
                self.suspected[phone] |= news
            else:
                kinds_seen.add("correction")
                said = CORRECTION.search(body)
                for plot in said["plots"].split(", "):
                    about = (said["name"], plot)
                    wrong = {each for each in believed if each[:2] == about and not self.is_true(*each)}
                    # One correction does for a text about damage and for a later one that named it.
                    doubted = {s for s in (about, (DAMAGE, plot)) if (phone, *s) in self.shaken}
                    self.shaken -= {(phone, *s) for s in doubted}
                    self.suspected[phone] -= doubted
                    if doubted and not wrong:
                        kinds_seen.add("correction of a model")
                    # A plot may have had two warnings, near it and on it. Each may have its own correction.
                    self.owed[phone, about] += (len(wrong) or bool(doubted)) - 1
                    assert self.owed[phone, about] >= 0, f"there was nothing to correct: {body}"
                    believed -= wrong

        def check_that_all_is_corrected(self):
            for _ in range(2):  # one of the two is outside quiet hours
                self.let_pass(10 * 3600)
            for phone in farms.keys() - self.ever_left:
                assert [each for each in self.believed[phone] if not self.is_true(*each)] == [], phone
                assert [each for each in self.suspected[phone] if not self.shows(*each)] == [], phone

        def teardown(self):
            try:
                self.check_that_all_is_corrected()
                for pk in sorted(self.before, reverse=True):  # so that every history ends in undoing
                    if not Decision.objects.get(pk=pk).undoes:
                        self.take_back(pk, wait=False)
                self.check_that_all_is_corrected()
            finally:
                transaction.set_rollback(True)
                self.rollback.__exit__(None, None, None)

    limits = {
        "max_examples": 14,
        "stateful_step_count": 14,
        "deadline": None,
        "derandomize": True,
    }
    limits["phases"] = [Phase.generate]  # shrinking a history would take many minutes
    run_state_machine_as_test(History, settings=settings(**limits, suppress_health_check=list(HealthCheck)))
    assert kinds_seen == {"on", "NEAR", "correction", "suspected", "damage", "correction of a model"}

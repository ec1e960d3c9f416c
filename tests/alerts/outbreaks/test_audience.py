from alerts.models.farmers import Consent
from alerts.models.outbreaks import Outbreak
from alerts.outbreaks.announcing import draft_warning, would_warn
from benchmarks import cooperative
from farm.access import working_for
from farm.models.land import Season


def test_the_number_on_an_outbreaks_page_is_of_those_whom_its_warning_would_tell(db):
    with working_for(made := cooperative.build("made-up", 50)):
        Season.objects.filter(plot__code="P0027", harvested_on=None).update(harvested_on=made.today())
        counted = []
        for outbreak in Outbreak.objects.filter(closed_at=None):
            listed = draft_warning([outbreak]).addressees
            nearby = [a.nearby for a in listed if not a.left_out and a.farmer.consent == Consent.GIVEN]
            counted.append(would_warn([outbreak]))
            assert counted[-1] == (len(nearby), nearby.count(False), nearby.count(True))
            assert "P0027" not in {addressee.plot.code for addressee in listed}
    assert [bool(audience.on_the_plots) for audience in counted].count(True) == 1  # the other was warned
    assert all(audience.neighbours for audience in counted)

"""What a farmer sees on following the link in an email."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.text import capfirst
from django.views.decorators.cache import never_cache

from alerts.models.outbreaks import Outbreak
from alerts.models.policy import AlertPolicy
from alerts.models.sendings import Advice
from alerts.outbreaks.letters import advice
from alerts.outbreaks.links import follow
from alerts.outbreaks.situation import Crop
from alerts.sending import fates
from detection.pictures import boxed_jpeg
from farm.access import public, working_for
from farm.accounts.phone_numbers import as_dialled
from paddyrules.wording import News, Sender


@public
@never_cache
def warning(request: HttpRequest, token: str) -> HttpResponse:
    outbreak, plot, language = follow(token)
    with working_for(outbreak.cooperative), translation.override(language):
        office = AlertPolicy.of(outbreak.cooperative).help_phone
        place = Crop(plot).place(Sender(outbreak.cooperative.name))
        # Until a person or the second opinion has named it, farmers are told only of damage.
        named = outbreak.confirmed_at or outbreak.addressees.exclude(sending__condition="").exists()
        news = News(place, outbreak.condition if named else "", outbreak.cooperative.today())
        own = (
            Advice.objects.filter(condition=outbreak.condition, language=language).first()
            if outbreak.confirmed_at
            else None
        )
        withdrawn = (
            outbreak.addressees.filter(withdrawn=True).exists()
            and not fates.standing().filter(outbreak=outbreak).exists()
        )
        context = {
            "outbreak": outbreak,
            "plot": plot,
            "token": token,
            "advice": advice(news, language, own.text if own else ""),
            "problem": outbreak.title if named else capfirst(news.name(language)),
            "was_wrong": withdrawn or outbreak.heir.status == Outbreak.Status.DISMISSED,
            "office": as_dialled(office, outbreak.cooperative.phone_region),
        }
        return render(request, "outbreaks/warning.html", context)


@public
@never_cache
def warning_photo(request: HttpRequest, token: str) -> HttpResponse:
    outbreak, _, language = follow(token)
    with working_for(outbreak.cooperative):
        jpeg = boxed_jpeg(outbreak.photo, language=language) if outbreak.photo else None
    if jpeg is None:
        raise Http404
    return HttpResponse(jpeg, content_type="image/jpeg")

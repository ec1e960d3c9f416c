"""What a farmer sees on following the link in an email."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.cache import never_cache

from alerts.models.policy import AlertPolicy
from alerts.outbreaks.letters import advice
from alerts.outbreaks.links import follow
from alerts.outbreaks.situation import Crop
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
        news = News(place, outbreak.condition, outbreak.cooperative.today())
        context = {
            "outbreak": outbreak,
            "plot": plot,
            "token": token,
            "advice": advice(news, language),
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

"""What the plain form pages have in common."""

from typing import Any

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def form_page(request: HttpRequest, form: BaseForm, title: str, **context: Any) -> HttpResponse:
    return render(request, "parts/form_page.html", {"form": form, "title": title, **context})

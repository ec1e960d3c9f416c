"""What the lists and the plain form pages have in common."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def form_page(request: HttpRequest, form: BaseForm, title: str, **context: Any) -> HttpResponse:
    return render(request, "parts/form_page.html", {"form": form, "title": title, **context})


def page_of(request: HttpRequest, rows: QuerySet[Any], size: int) -> Page[Any]:
    """For a long list. Only ids are sorted and skipped, so that a late page is as quick as the first."""
    page: Page[Any] = Paginator(rows.values_list("pk", flat=True), size).get_page(request.GET.get("page"))
    ids = list(page)
    found = rows.order_by().in_bulk(ids)
    page.object_list = [found[pk] for pk in ids if pk in found]
    return page

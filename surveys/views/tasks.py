from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from farm.access import MemberRequest, requires
from farm.models.land import by_code
from farm.models.people import Right
from farm.views.pages import form_page, page_of, posted
from surveys import rota, tasks
from surveys.crops import crops_between, stratify
from surveys.forms.fields import codes_of, ids_in
from surveys.forms.work import AssignForm, RoutineForm, SamplesForm, TaskFilter, TaskForm
from surveys.models import Routine, SamplePlot, Task

PAGE = 100


@requires(Right.VIEW)
def index(request: MemberRequest) -> HttpResponse:
    today, search = request.cooperative.today(), TaskFilter(request.GET)
    found = search.apply(tasks.with_names(Task.objects.filter(plot__archived_at=None)))
    totals = tasks.open_tasks().aggregate(
        overdue=Count("pk", filter=Q(due_on__lt=today)),
        due=Count("pk", filter=Q(due_on=today)),
        unassigned=Count("pk", filter=Q(assignee=None)),
    )
    context = {
        "search": search,
        "page": page_of(request, found.select_related("survey"), PAGE),
        "closed": request.GET.get("state", "") not in ("", Task.State.OPEN),
        "assign": AssignForm(auto_id="assign_%s"),
        "today": today,
        **totals,
    }
    return render(request, "surveys/tasks.html", context)


@requires(Right.MANAGE)
@require_POST
def change(request: MemberRequest) -> HttpResponse:
    ticked, form = ids_in(request.POST, "task"), AssignForm(request.POST)
    chosen, act, changed = Task.objects.filter(pk__in=ticked), request.POST.get("act"), 0
    if act == "assign" and form.is_valid():
        changed = chosen.filter(state=Task.State.OPEN).update(assignee=form.cleaned_data["assignee"])
    elif act in (Task.State.DONE, Task.State.CANCELLED):
        changed = tasks.close(chosen, str(act), request.user)
    elif act == "reopen":
        changed = tasks.reopen(chosen)
    if ticked:
        messages.success(request, _("Tasks changed: %(count)d.") % {"count": changed})
    else:
        messages.warning(request, _("Tick at least one task."))
    return redirect(f"{reverse('surveys:tasks', args=[request.cooperative.slug])}?{request.GET.urlencode()}")


@requires(Right.MANAGE)
def new(request: MemberRequest) -> HttpResponse:
    initial = {
        "codes": codes_of(ids_in(request.GET, "plot")),
        "condition": request.GET.get("condition"),
        "due_on": request.cooperative.today(),
    }
    form = TaskForm(posted(request), initial=initial)
    if not form.is_valid():
        return form_page(request, form, _("New task"))
    data = form.cleaned_data
    asked = tasks.ask_many(
        request.cooperative,
        [plot.pk for plot in data["plots"]],
        reason=Task.Reason.ASKED,
        user=request.user,
        **{name: data[name] for name in ("condition", "assignee", "due_on", "note")},
    )
    messages.success(request, _("Tasks made: %(count)d.") % {"count": len(asked)})
    return redirect("surveys:tasks", request.cooperative.slug)


@requires(Right.MANAGE)
def samples(request: MemberRequest) -> HttpResponse:
    cooperative, today = request.cooperative, request.cooperative.today()
    rows = SamplePlot.objects.filter(plot__archived_at=None).select_related("plot", "assignee__user")
    have = {row.plot_id: row for row in rows.defer("plot__boundary").order_by(*by_code("plot__code"))}
    strata = stratify(crops_between(today, today))
    routine, act = Routine.of(cooperative), request.POST.get("act")
    form = RoutineForm(request.POST if act == "routine" else None, initial=vars(routine))
    assign, ticked = AssignForm(posted(request)), ids_in(request.POST, "plot")
    suggested = [rota.suggest(stratum, have) for stratum in strata]
    if form.is_valid():
        Routine.objects.update_or_create(form.cleaned_data, cooperative=cooperative)
    elif act == "suggested":
        rota.add_samples(cooperative, [plot.pk for plots in suggested for plot in plots])
    elif act == "drop":
        rota.drop_samples(cooperative, ticked)
    elif act == "assign" and assign.is_valid():
        rota.assign_samples(ticked, assign.cleaned_data["assignee"])
    else:
        stratum_of = {crop.plot.pk: stratum for stratum in strata for crop in stratum.crops}
        context = {
            "form": form,
            "assign": assign,
            "samples": [(row, stratum_of.get(plot_id)) for plot_id, row in have.items()],
            "strata": [
                (stratum, sum(crop.plot.pk in have for crop in stratum.crops), plots)
                for stratum, plots in zip(strata, suggested, strict=True)
            ],
            "suggested": sum(map(len, suggested)),
        }
        return render(request, "surveys/samples.html", context)
    if act in ("drop", "assign") and not ticked:
        messages.warning(request, _("Tick at least one plot."))
    else:
        messages.success(request, _("Saved."))
    return redirect("surveys:samples", cooperative.slug)


@requires(Right.MANAGE)
def new_samples(request: MemberRequest) -> HttpResponse:
    form = SamplesForm(posted(request), initial={"codes": codes_of(ids_in(request.GET, "plot"))})
    if not form.is_valid():
        intro = _("Choose ordinary plots. One that is chosen for being sick makes its whole group look sick.")
        return form_page(request, form, _("Add sample plots"), intro=intro)
    data = form.cleaned_data
    rota.add_samples(request.cooperative, [plot.pk for plot in data["plots"]], data["assignee"])
    return redirect("surveys:samples", request.cooperative.slug)

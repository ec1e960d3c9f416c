"""What a manager checks after a restore."""

from django.db.models import Count, Min
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.utils.translation import gettext_noop

from alerts.models.outbreaks import Outbreak
from alerts.sending.mending import send_again
from api.models import ReaderToken
from devices.models.nodes import Node
from farm.access import MemberRequest, requires
from farm.changes import log
from farm.models.people import Invitation, Member, Right
from paddywatch.backups import aftermath
from paddywatch.models import Restoration


@requires(Right.MANAGE)
def after_restore(request: MemberRequest) -> HttpResponse:
    if "checked" in request.POST:
        if Restoration.objects.filter(checked=False).update(checked=True):
            log(request.member, gettext_noop("Finished the checks after a restore."))
        return redirect(f"/c/{request.cooperative.slug}/")
    if request.method == "POST":
        return send_again(
            request, aftermath.dropped().filter(key__in=request.POST.getlist("key")), request.path
        )
    context: dict[str, object] = {"restoration": (restoration := Restoration.objects.first())}
    if restoration:
        groups = aftermath.dropped().values("key", "outbreak")
        before = {"created_at__lte": restoration.at}
        context |= {
            "groups": groups.annotate(count=Count("pk"), words=Min("body"), made=Min("created_at")).order_by(
                "-made"
            ),
            "outbreaks": Outbreak.objects.filter(closed_at=None, opened_at__lte=restoration.at).count(),
            "nodes": Node.objects.filter(**before).exclude(token_digest=None).order_by("name"),
            "tokens": ReaderToken.objects.filter(**before).select_related("member__user"),
            "people": Member.objects.select_related("user").order_by("user__username"),
            "invitations": Invitation.objects.filter(expires_at__gt=timezone.now()),
        }
    return render(request, "operations/restore.html", context)

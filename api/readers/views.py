"""The read API: what the reports hold, for programs."""

from typing import Any, cast

from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.generics import ListAPIView
from rest_framework.pagination import CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import UserRateThrottle

from alerts.models.messages import Message
from alerts.models.outbreaks import Outbreak, Visit
from alerts.overview.figures import Figures
from alerts.overview.periods import PeriodForm
from alerts.overview.responses import with_responses
from alerts.overview.states import survey
from api.authentication import TenantView
from api.models import ReaderToken
from api.readers import filters, serializers
from api.readers.tokens import ReaderAuthentication
from detection.models import DailyTotal, Photo
from devices import fleet
from devices.models.nodes import Node
from farm.models.land import Plot
from farm.models.people import Right

PERIOD = [
    OpenApiParameter("start", OpenApiTypes.DATE, description="By default, 29 days before the end."),
    OpenApiParameter("end", OpenApiTypes.DATE, description="By default, today."),
]


class Pages(CursorPagination):
    """A cursor skips and repeats nothing while rows arrive, and needs no count of a million."""

    ordering = "id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000

    def decode_cursor(self, request: Request) -> Any:
        cursor: Any = super().decode_cursor(request)
        if (
            cursor
            and cursor.position is not None
            and not (cursor.position.isdecimal() and len(cursor.position) < 19)
        ):
            raise ValidationError({"cursor": [self.invalid_cursor_message]})
        return cursor


class Throttle(UserRateThrottle):
    scope = "readers"
    rate = "600/minute"


class ReaderView(TenantView):
    authentication_classes = [ReaderAuthentication]
    throttle_classes = [Throttle]
    right = Right.VIEW

    @property
    def token(self) -> ReaderToken:
        return cast(ReaderToken, self.request.auth)

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        if not self.token.member.may(self.right):
            raise PermissionDenied("Your role may not read this.")

    def figures(self) -> Figures:
        form = PeriodForm(self.request.query_params, self.token.cooperative.today())
        if not form.is_valid():
            raise ValidationError(cast(Any, form.errors))
        return Figures(self.token.cooperative, **form.cleaned_data)


class ReaderList(ReaderView, ListAPIView[Any]):
    """Subclasses name an empty `queryset` for the schema, which is made outside any cooperative's scope."""

    pagination_class = Pages
    filter_backends = [DjangoFilterBackend]

    def get_queryset(self) -> QuerySet[Any]:
        return (
            cast(QuerySet[Any], self.queryset) if getattr(self, "swagger_fake_view", False) else self.rows()
        )

    def rows(self) -> QuerySet[Any]:
        raise NotImplementedError


def with_plot(rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows.select_related("plot").defer("plot__boundary")


class Plots(ReaderList):
    """Plots, with their state today."""

    queryset = Plot.objects.none()
    serializer_class = serializers.PlotSerializer
    filterset_class = filters.PlotFilters

    def rows(self) -> QuerySet[Any]:
        return Plot.objects.select_related("field")

    def get_serializer(self, plots: Any = (), **kwargs: Any) -> Any:
        if plots:
            cooperative = self.token.cooperative
            found = survey(cooperative, cooperative.today(), [plot.pk for plot in plots])
            states = {standing.id: standing.state() for standing in found}
            for plot in plots:
                plot.state = states[plot.pk]
        return super().get_serializer(plots, **kwargs)


class DailyTotals(ReaderList):
    """Each plot's photos on each local day. A day with none has no row."""

    queryset = DailyTotal.objects.none()
    serializer_class = serializers.DailyTotalSerializer
    filterset_class = filters.TotalFilters

    def rows(self) -> QuerySet[Any]:
        return with_plot(DailyTotal.objects.all())


class Findings(ReaderList):
    """The result of each photo that counts in the totals."""

    queryset = Photo.objects.none()
    serializer_class = serializers.FindingSerializer
    filterset_class = filters.PhotoFilters

    def rows(self) -> QuerySet[Any]:
        return with_plot(Photo.objects.counted())


class Outbreaks(ReaderList):
    """Outbreaks, with how soon each was answered."""

    queryset = Outbreak.objects.none()
    serializer_class = serializers.OutbreakSerializer
    filterset_class = filters.OutbreakFilters

    def rows(self) -> QuerySet[Any]:
        return with_plot(with_responses(Outbreak.objects.all()))


class Visits(ReaderList):
    """Visits and treatments."""

    queryset = Visit.objects.none()
    serializer_class = serializers.VisitSerializer
    filterset_class = filters.VisitFilters

    def rows(self) -> QuerySet[Any]:
        return with_plot(Visit.objects.all())


class Messages(ReaderList):
    """What became of each text and email, without its address or words. For admins and managers."""

    queryset = Message.objects.none()
    serializer_class = serializers.MessageSerializer
    filterset_class = filters.MessageFilters
    right = Right.MANAGE

    def rows(self) -> QuerySet[Any]:
        return Message.objects.all()


@extend_schema(parameters=PERIOD)
class Nodes(ReaderList):
    """Nodes, with their state now and their uptime in a period."""

    queryset = Node.objects.none()
    serializer_class = serializers.NodeUptimeSerializer

    def rows(self) -> QuerySet[Any]:
        return fleet.with_state(Node.objects.all())

    def paginate_queryset(self, queryset: Any) -> Any:
        uptimes, nodes = self.figures().uptimes, super().paginate_queryset(queryset) or []
        for node in nodes:
            node.uptime = uptimes.get(node.pk)
        return nodes


class Summary(ReaderView):
    """A report's headline figures."""

    @extend_schema(parameters=PERIOD, responses=serializers.SummarySerializer)
    def get(self, request: Request) -> Response:
        return Response(serializers.SummarySerializer(self.figures()).data)

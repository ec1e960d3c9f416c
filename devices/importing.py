"""The import of a list of cameras: their names, plots and SIM numbers."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from devices.models.nodes import Node, Placement
from farm.accounts.phone_numbers import as_dialled, first_mobile
from farm.imports.importer import Importer, Step
from farm.imports.journal import Journal
from farm.imports.reading import Reading
from farm.imports.tables.meanings import Column
from farm.land.codes import PlotCodes
from farm.models.land import Plot

LONGEST_NAME = 60


@dataclass
class ListedNode:
    where: str
    name: str
    plot: str
    sim_number: str


class NodeImporter(Importer):
    title = _("Import cameras")
    intro = _("A list of cameras and their plots. Afterwards you print an enrolment code for each.")
    example = ((_("Camera"), _("Plot"), _("SIM number")), ("North 1", "A1", "0912 345 678"))
    results = (_("Camera"), _("Plot"), _("SIM number"))
    home = "fleet:nodes"
    columns = (Column("sim_number", _("SIM number")), Column("plot", _("Plot")), Column("node", _("Camera")))
    needs = ("node", "plot")
    beside = (*Importer.beside, "date", "field", "hamlet")
    most_rows = 900  # their codes are asked for in one form
    done_template = "fleet/imported.html"

    def read(self, reading: Reading) -> list[ListedNode]:
        listed: dict[str, ListedNode] = {}
        for row in reading.rows:
            with reading.trying(row):
                name = " ".join(row["node"].split())
                if not 0 < len(name) <= LONGEST_NAME or name.casefold() in listed:
                    message = gettext("Each camera needs a name of its own, of up to %(limit)d letters.")
                    raise ValidationError(message % {"limit": LONGEST_NAME})
                sim_number = row["sim_number"].strip("-–") and first_mobile(row["sim_number"], self.region)
                listed[name.casefold()] = ListedNode(row.where, name, row["plot"], sim_number)
        return list(listed.values())

    def plan(self, records: list[ListedNode], reading: Reading) -> list[Step]:
        codes = PlotCodes(Plot.objects.filter(archived_at=None).only("code", "cooperative"))
        nodes = {node.name.casefold(): node for node in Node.objects.all()}
        stands_on = dict(Placement.objects.filter(ended_at=None).values_list("node", "plot"))
        steps = []
        for record in records:
            with reading.trying(record.where):
                plot, node = codes.get(record.plot), nodes.get(record.name.casefold())
                if node and stands_on.get(node.pk) != plot.pk:
                    message = gettext(
                        "%(name)s is retired, or stands on another plot. Move it on its own page."
                    )
                    raise ValidationError(message % {"name": node})
                cells = [record.name, plot.code, as_dialled(record.sim_number, self.region)]
                step = Step(cells, _("Changed") if node else _("New"), data=(record, plot, node))
                if node and record.sim_number in ("", node.sim_number):
                    step.outcome, step.tone, step.data = _("Unchanged"), "unknown", None
                steps.append(step)
        return steps

    def save(self, batch: list[tuple[ListedNode, Plot, Node | None]], journal: Journal) -> None:
        cooperative, now = self.member.cooperative, timezone.now()
        journal.change((node, {"sim_number": record.sim_number}) for record, _plot, node in batch if node)
        new = [(record, plot) for record, plot, node in batch if node is None]
        nodes = journal.create(
            Node(cooperative=cooperative, name=record.name, sim_number=record.sim_number, created_at=now)
            for record, _plot in new
        )
        journal.create(
            Placement(cooperative=cooperative, node=node, plot=plot, started_at=now)
            for node, (_record, plot) in zip(nodes, new, strict=True)
        )

    def removable(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """A camera stays once it has been enrolled."""
        unused = Node.objects.filter(token_digest=None, last_contact_at=None)
        return rows.filter(**{"pk__in" if rows.model is Node else "node__in": unused})

"""The real web server, on a database that holds both cooperatives."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

from paddywatch.cli import start_django
from tests.support.servers import Postgres
from tests.support.site import paddywatch, separate_parts
from tests.support.waiting import free_port

SMALL_PLOTS = 50


class KeptPostgres(Postgres):
    def __init__(self, folder: Path) -> None:
        super().__init__(durable=False)  # which only speeds up the building
        self.folder = folder

    def __enter__(self) -> Self:
        if (self.folder / "data").exists():
            self.options["user"] = "nobody" if os.geteuid() == 0 else None
        else:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.prepare()
        self.start()
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()


@contextmanager
def running(database: str, folder: Path, plots: int) -> Iterator[tuple[int, list[Any]]]:
    """Its port, and the admins of the small cooperative and the large one."""
    with ExitStack() as stack:
        unset = ("DATABASE_URL", "REDIS_URL", "S3_BUCKET", "EMAIL_URL", "PADDYWATCH_URL", "PADDYWATCH_TILES")
        os.environ.update(dict.fromkeys(unset, ""), PADDYWATCH_DATA=str(folder / database), METRICS_TOKEN="a")
        if database == "postgresql":
            os.environ["DATABASE_URL"] = stack.enter_context(KeptPostgres(folder / "cluster")).url
        paddywatch("migrate", env={}).check_returncode()
        start_django()
        admins, port = [_admin("small", SMALL_PLOTS), _admin("large", plots)], free_port()
        stack.enter_context(separate_parts({}, port, ["web"]))
        yield port, admins


def _admin(slug: str, plots: int) -> Any:
    from benchmarks import cooperative
    from farm.access import working_for
    from farm.models.cooperative import Cooperative
    from farm.models.people import Member

    found = Cooperative.objects.filter(slug=slug).first() or cooperative.build(slug, plots)
    with working_for(found):
        cooperative.hear_from_cameras()
        return Member.objects.select_related("cooperative", "user").get(role="admin")

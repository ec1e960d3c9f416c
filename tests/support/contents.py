"""Prints every row and a checksum of every file of the site that the environment names."""

import hashlib
import json

from paddywatch.cli import start_django


def main():
    start_django()
    from django.apps import apps
    from django.core.files.storage import default_storage

    from detection.models import Photo

    rows = {
        model._meta.label_lower: list(model._base_manager.order_by("pk").values())
        for model in apps.get_models(include_auto_created=True)
        if model._meta.app_label not in ("auth", "contenttypes", "paddywatch")
    }
    names = Photo._base_manager.exclude(image="").values_list("image", flat=True)
    files = {name: hashlib.sha256(default_storage.open(name).read()).hexdigest() for name in names}
    print(json.dumps({"rows": rows, "files": files}, default=str))


if __name__ == "__main__":
    main()

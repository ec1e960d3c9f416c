"""Gives Django the date formats of the language packs."""

import sys
from types import ModuleType

from paddyrules.languages import PACKS


def format_modules() -> str:
    """For FORMAT_MODULE_PATH. Django reads formats only from a module named PATH.CODE.formats."""
    for pack in PACKS.values():
        module = ModuleType(f"{__name__}.{pack.code}.formats")
        vars(module).update(pack.formats)
        sys.modules[module.__name__] = module
    return __name__

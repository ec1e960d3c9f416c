"""What a photo can be labelled, and how other people's class names map onto that."""

import re

from paddyrules.conditions import BACTERIAL_BLIGHT, BROWN_SPOT, CONDITIONS, LEAF_BLAST, LEAF_FOLDER

OTHER = "other"
HEALTHY = "healthy"
NOT_CROP = "not_crop"
FINDINGS = (*CONDITIONS, OTHER)

_ALIASES = {
    LEAF_BLAST: "leafblast blast",
    BROWN_SPOT: "brownspot brownspots brownleafspot",
    BACTERIAL_BLIGHT: "bacterialblight bacterialleafblight leafblight blight blb",
    LEAF_FOLDER: "leaffolder leafroller",
    HEALTHY: "healthy healthyleaf healthyriceleaf normal clear",
    NOT_CROP: "notcrop",
}
_LABELS = {alias: label for label, aliases in _ALIASES.items() for alias in aliases.split()}


def label_for(class_name: str) -> str:
    """Read "Leaf Blast" or "rice-blast" as leaf_blast. A name that is not known is some other damage."""
    letters = re.sub("[^a-z]", "", class_name.lower())
    return _LABELS.get(letters.removeprefix("rice"), OTHER)

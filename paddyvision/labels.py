"""What a photo can be labelled, and how other people's class names map onto that."""

from paddyrules.catalogue import bare_name, find_condition

# What `train` teaches a network to name, in the order of its outputs. A model file lists its own.
CONDITIONS = (
    *("leaf_blast", "brown_spot", "bacterial_blight", "leaf_folder"),
    *("sheath_blight", "tungro", "hispa", "stem_borer"),
)

OTHER = "other"
HEALTHY = "healthy"
NOT_CROP = "not_crop"
FAR = "far"
FINDINGS = (*CONDITIONS, OTHER)
EVIDENCE = (*FINDINGS, "crop", "near")  # what a network weighs up in each part of a photo

_ALIASES = {
    HEALTHY: "healthy healthyleaf healthyriceleaf normal clear",
    NOT_CROP: "notcrop",
}
_LABELS = {alias: label for label, aliases in _ALIASES.items() for alias in aliases.split()}


def label_for(class_name: str) -> str:
    """Read "Leaf Blast" or "rice-blast" as leaf_blast. A name that is not known is some other damage."""
    condition = find_condition(name := class_name.strip("0123456789"))
    return condition if condition in CONDITIONS else _LABELS.get(bare_name(name), OTHER)

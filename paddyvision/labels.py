"""What a photo can be labelled, and how other people's class names map onto that."""

from paddyvision.photosets.names import class_of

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


def label_for(class_name: str) -> str:
    """Read "Leaf Blast" or "bệnh đạo ôn" as leaf_blast. Whatever the models do not name is other damage."""
    meaning = class_of(class_name)
    return meaning if meaning and meaning in (*CONDITIONS, HEALTHY, NOT_CROP) else OTHER

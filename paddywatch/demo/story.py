"""What has happened on the demo's plots this season."""

SLUG = "htx-demo"
HISTORY_DAYS = 28

# A plot's condition, and how many days ago it began. Blast spreads outwards from A20.
STORY = {
    "A20": ("leaf_blast", 13),
    "A21": ("leaf_blast", 10),
    "A26": ("leaf_blast", 9),
    "A19": ("leaf_blast", 8),
    "A25": ("leaf_blast", 6),
    "A18": ("leaf_blast", 6),
    "A27": ("leaf_blast", 5),
    "E25": ("brown_spot", 7),
    "E24": ("brown_spot", 6),
    "E33": ("brown_spot", 6),
    "C35": ("leaf_folder", 6),
    "F25": ("bacterial_blight", 0),
}
FIRST_ILL = "A20"
# No camera sees these. Only a survey finds them.
PLANTHOPPERS = ("D26", "D27", "D25", "D28", "D17")

# The days since each field was sown, and its variety.
CROPS = {
    "A": (58, "Bắc Thơm 7"),
    "B": (56, "Bắc Thơm 7"),
    "C": (49, "Đài Thơm 8"),
    "D": (54, "TBR225"),
    "E": (52, "TBR225"),
    "F": (40, "Nếp 97"),
}

SIMULATED = "D6"  # its node is the real node program; see simulation.py
SILENT = "F8"  # its node stopped two days ago
WATCHED = ("A20", "A26", "B19", "B36", "C35", "E25", "F25", SILENT, SIMULATED)
SIMULATED_NODE = f"Camera {SIMULATED}"
SPARE_PLOT, SPARE_NODE = "C1", "Spare"

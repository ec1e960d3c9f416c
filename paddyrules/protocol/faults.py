"""The faults that a node reports, in words that say what to do.

A report is one of these sentences, then any detail. The server finds the sentence in its catalogue and shows
it in the reader's language, so rewording one leaves nodes that have not been upgraded in English.
Those that are not marked for the catalogue have other words on the pages, in dashboard/fleet/wording.py.
"""

from enum import StrEnum


def gettext_noop(sentence: str) -> str:
    """Marks a sentence for the site's catalogue. The node itself speaks English."""
    return sentence


class Fault(StrEnum):
    NO_CAMERA_PROGRAM = gettext_noop("The camera's program is not installed.")
    NO_USB_PICTURE = (
        "The camera gave no picture. Check its cable, and that the node's user is in the group video."
    )
    NO_PI_PICTURE = gettext_noop(
        "The camera gave no picture. Check that its ribbon is seated, the right way round."
    )
    BROKEN_PICTURE = gettext_noop("The camera's picture cannot be read. Try another cable or camera.")
    NO_FOLDER = gettext_noop("The watched folder does not exist. Create it, or mount its disk.")
    FILE_ERROR = gettext_noop("A photo cannot be stored. Check the SD card, and any watched folder.")
    BAD_MODEL = "The active model does not work on this node, which keeps its old one."
    SMALL_PICTURE = gettext_noop(
        "The camera gives a smaller picture than was asked for, so small lesions are missed. "
        "Fit a 1080p camera, or plug it into another USB port."
    )
    UPLOADS_FAIL = gettext_noop(
        "The server does not take its photos. Show this answer to whoever runs the site."
    )

    NO_PORT = (
        "Cannot open the modem's port. Check its name, that the node's user is in the group dialout, "
        "and that nothing else is using it."
    )
    PORT_LOST = gettext_noop("The modem's port was lost. Check its cable and its power.")
    NO_ANSWER = gettext_noop("The modem does not answer. Check its power, and that TX and RX are crossed.")
    RESTARTED = gettext_noop("The modem restarted. Its supply must give 2 A without dipping.")
    LOW_VOLTAGE = gettext_noop(
        "The modem has warned of low voltage. Give it its own 4 V, 2 A supply and short, thick wires."
    )
    HIGH_VOLTAGE = gettext_noop("The modem has warned of high voltage. Lower its supply to 4 V.")
    NO_SMS = gettext_noop("This modem cannot send texts. Some 4G variants lack SMS: fit one that has it.")
    REFUSED = gettext_noop("The modem refused a command.")
    NO_NETWORK = gettext_noop(
        "The modem is not registered on a network. Check the antenna and the SIM's credit. "
        "A SIM800L needs 2G; where that has closed, use a 4G modem."
    )

    NO_SIM = gettext_noop("There is no SIM. Insert one with the power off.")
    SIM_BUSY = gettext_noop("The SIM is not ready yet.")
    SIM_FAILED = gettext_noop("The SIM has failed. Clean its contacts or replace it.")
    NEEDS_PIN = gettext_noop(
        "The SIM asks for a PIN. Give it with the option --pin, or turn it off in a phone."
    )
    NEEDS_PUK = gettext_noop("The SIM is locked and asks for its PUK. Unlock it in a phone.")
    WRONG_PIN = gettext_noop(
        "The SIM refused the PIN. It is not tried again, since three wrong tries lock the SIM."
    )

    def detailed(self, detail: object) -> str:
        return f"{self} ({detail})"


def split_report(report: str) -> tuple[Fault | None, str]:
    """The fault and its detail. A report in words that this version does not know is all detail."""
    fault = next((fault for fault in Fault if report.startswith(fault)), None)
    return fault, report.removeprefix(fault or "").strip()

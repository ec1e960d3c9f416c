"""What can go wrong with a modem, in words that say what to do."""

NO_SIM = "There is no SIM. Insert one with the power off."
NEEDS_PIN = "The SIM asks for a PIN. Give it with the option --pin, or turn it off in a phone."
NEEDS_PUK = "The SIM is locked and asks for its PUK. Unlock it in a phone."
SIM_BUSY = "The SIM is not ready yet."
NO_NETWORK = (
    "The modem is not registered on a network. Check the antenna and the SIM's credit. "
    "A SIM800L needs 2G; where that has closed, use a 4G modem."
)

CAUSES = {
    ("CME", "10"): NO_SIM,
    ("CME", "11"): NEEDS_PIN,
    ("CME", "12"): NEEDS_PUK,
    ("CME", "14"): SIM_BUSY,
    ("CMS", "1"): "The network says that this number is not in use.",
    ("CMS", "21"): "The network rejected the text. Check the SIM's credit.",
    ("CMS", "41"): "The network has a temporary fault.",
    ("CMS", "42"): "The network is congested.",
    ("CMS", "302"): "The modem does not allow sending now.",
    ("CMS", "304"): "The modem could not read the text.",
    ("CMS", "310"): NO_SIM,
    ("CMS", "311"): NEEDS_PIN,
    ("CMS", "313"): "The SIM has failed. Clean its contacts or replace it.",
    ("CMS", "314"): SIM_BUSY,
    ("CMS", "316"): NEEDS_PUK,
    ("CMS", "322"): "The SIM's storage is full. `paddynode run` empties it as it reads the texts.",
    ("CMS", "330"): "The SIM has no message centre number. Set it in a phone.",
    ("CMS", "331"): NO_NETWORK,
    ("CMS", "332"): "The network did not answer in time.",
}


class ModemError(Exception):
    """Nothing was sent. `permanent` says that the same text to the same number would fail again."""

    permanent = False


class OutcomeUnknown(ModemError):
    """The text, or a part of it, may have left."""


class Unsendable(ModemError):
    permanent = True


class WrongPin(ModemError):
    def __init__(self) -> None:
        super().__init__(
            "The SIM refused the PIN. It is not tried again, since three wrong tries lock the SIM."
        )


class NoAnswer(ModemError):
    def __init__(self) -> None:
        super().__init__("The modem does not answer. Check its power, and that TX and RX are crossed.")


class Restarted(ModemError):
    def __init__(self) -> None:
        super().__init__("The modem restarted. Its supply must give 2 A without dipping.")


class Refused(ModemError):
    def __init__(self, family: str, code: str, command: str = "the command") -> None:
        cause = CAUSES.get((family, code), f"The modem refused {command}.")
        super().__init__(f"{cause} (+{family} ERROR {code})" if family else cause)
        self.permanent = (family, code) in {("CMS", "1"), ("CMS", "304"), ("CMS", "305")}
        self.busy = cause == SIM_BUSY
        self.passing = self.busy or (family == "CMS" and code in {"41", "42", "331", "332", "500"})

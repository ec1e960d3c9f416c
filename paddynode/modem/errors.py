"""What can go wrong with a modem, in words that say what to do."""

from paddyrules.protocol.faults import Fault

CAUSES = {
    ("CME", "10"): Fault.NO_SIM,
    ("CME", "11"): Fault.NEEDS_PIN,
    ("CME", "12"): Fault.NEEDS_PUK,
    ("CME", "14"): Fault.SIM_BUSY,
    ("CMS", "1"): "The network says that this number is not in use.",
    ("CMS", "21"): "The network rejected the text. Check the SIM's credit.",
    ("CMS", "41"): "The network has a temporary fault.",
    ("CMS", "42"): "The network is congested.",
    ("CMS", "302"): "The modem does not allow sending now.",
    ("CMS", "304"): "The modem could not read the text.",
    ("CMS", "310"): Fault.NO_SIM,
    ("CMS", "311"): Fault.NEEDS_PIN,
    ("CMS", "313"): Fault.SIM_FAILED,
    ("CMS", "314"): Fault.SIM_BUSY,
    ("CMS", "316"): Fault.NEEDS_PUK,
    ("CMS", "322"): "The SIM's storage is full. `paddynode run` empties it as it reads the texts.",
    ("CMS", "330"): "The SIM has no message centre number. Set it in a phone.",
    ("CMS", "331"): Fault.NO_NETWORK,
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
        super().__init__(Fault.WRONG_PIN)


class NoAnswer(ModemError):
    def __init__(self) -> None:
        super().__init__(Fault.NO_ANSWER)


class Restarted(ModemError):
    def __init__(self) -> None:
        super().__init__(Fault.RESTARTED)


class Refused(ModemError):
    def __init__(self, family: str, code: str, command: str) -> None:
        cause = CAUSES.get((family, code), Fault.REFUSED)
        super().__init__(f"{cause} ({command}: +{family} ERROR {code})" if family else f"{cause} ({command})")
        self.permanent = (family, code) in {("CMS", "1"), ("CMS", "304"), ("CMS", "305")}
        self.busy = cause == Fault.SIM_BUSY
        self.passing = self.busy or (family == "CMS" and code in {"41", "42", "331", "332", "500"})
        # The network may have taken a text that is answered so. A bare ERROR says no more than code 500.
        self.leaves_doubt = not family or (family == "CMS" and code in {"332", "500"})

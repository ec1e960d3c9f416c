"""English."""

from paddyrules.languages.pack import Keywords, Pack

PACK = Pack(
    code="en",
    name="English",
    keywords=Keywords(
        join="JOIN",
        stop="STOP, STOPALL, STOP ALL, CANCEL, END, QUIT, REVOKE",
        stop_phrases="UNSUBSCRIBE, OPTOUT, OPT OUT, STOP TEXTS, STOP MESSAGES, STOP WARNINGS",
        start="START, YES, UNSTOP",
        help="HELP, INFO",
    ),
    plot_word="plot",
    verdicts={
        "suspected": "suspected",
        "other": "damage, not named",
        "clear": "nothing seen",
        "unusable": "unusable",
    },
    texts={
        "alert": "{sender}: {problem} suspected on plot {plot}. {check}. {stop}",
        "found": "{sender}: {problem} found on plot {plot}. {check}. {stop}",
        "nearby": "{sender}: {problem} found NEAR plot {plot}. {check}. {stop}",
        "correction": "{sender}: correction, our {problem} warning for plot {plot} was wrong. Sorry. {stop}",
        "review": "{sender}: {problem} suspected on plot {plot}, farmers not told. Camera offline, go check",
        "broadcast": "{sender}: {message} {stop}",
        "other": "Please check your rice",
        "text": "To stop text STOP to {number}",
        "call": "To stop call {number}",
        "office": "To stop, tell the office",
    },
    replies={
        "joined": "You will get rice warnings for plot {plot}. To leave, text STOP.",
        "resumed": "You will get rice warnings again. To leave, text STOP.",
        "stopped": "You will get no more texts. To come back, text START.",
        "help": "Rice warnings. To join, text JOIN and your plot code. To leave, text STOP.",
        "which_plot": "Plot not found. Text JOIN and the plot code as it is on the poster.",
        "code": "Your code is {code}. Enter it to get rice warnings for plot {plot}.",
        "test": "This is a test of rice warnings. You need do nothing.",
        "help_line": " Help: {phone}",
    },
    letters={
        "alert": (
            "{sender}: {problem} suspected on plot {plot}",
            "Photos of plot {plot} show what may be {problem}. This is a computer's reading and can "
            "be wrong, so please look at the crop before you do anything else.",
        ),
        "found": (
            "{sender}: {problem} found on plot {plot}",
            "The cooperative has confirmed {problem} on plot {plot}. Please see how far it has spread.",
        ),
        "nearby": (
            "{sender}: {problem} found near plot {plot}",
            "The cooperative has confirmed {problem} on a plot close to your plot {plot}. It may not "
            "have reached yours. Please look at your crop in the next few days.",
        ),
        "correction": (
            "{sender}: correction about {problem} and plot {plot}",
            "We warned you of {problem} on or near plot {plot}. After a closer look, that warning was"
            " wrong, and you need do nothing about it. We are sorry for the trouble.",
        ),
    },
    advice={
        "ask": "Ask the cooperative or an extension officer before you use any pesticide.",
        "link": "Latest news of this warning: {link}",
    },
    abbreviations={
        "multi-purpose cooperative": "MPC",
        "agricultural": "Agri",
        "cooperative": "Coop",
    },
    # Day before month, as every rice-growing country's English readers write it.
    formats={
        "DATE_FORMAT": "j M Y",
        "DATETIME_FORMAT": "j M Y, H:i",
        "TIME_FORMAT": "H:i",
        "MONTH_DAY_FORMAT": "j M",
        "SHORT_DATE_FORMAT": "d/m/Y",
        "SHORT_DATETIME_FORMAT": "d/m/Y H:i",
        "DATE_INPUT_FORMATS": ["%Y-%m-%d", "%d/%m/%Y"],
        "FIRST_DAY_OF_WEEK": 1,
    },
)

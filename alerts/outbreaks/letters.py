"""Emails to farmers, in the words of their language's pack."""

from dataclasses import dataclass

from paddyrules.languages import pack_of
from paddyrules.wording import News, standard_advice


@dataclass(frozen=True)
class Letter:
    subject: str
    body: str


def advice(news: News, language: str, own: str = "") -> list[str]:
    words = news.words(language)
    caution = words.young_email if news.spraying_would_harm else ""
    sentences = [words.email, own, caution or pack_of(language).advice["ask"]]
    return [sentence for sentence in dict.fromkeys(sentences) if sentence]


def letter(kind: str, news: News, language: str, link: str, own_advice: str = "") -> Letter:
    """`kind` is one of `paddyrules.wording.KINDS`.

    Advice on what to do goes only with what a person confirmed.
    """
    pack = pack_of(language)
    subject, opening = pack.letters[kind]
    to_do = (own_advice or standard_advice(news.condition, language)) if kind in ("found", "advice") else ""
    sentences = [] if kind == "correction" else advice(news, language, to_do)
    values = {"sender": news.place.sender.name, "plot": news.place.plot, "problem": news.name(language)}
    body = "\n\n".join([opening.format(**values), *sentences, pack.advice["link"].format(link=link)])
    return Letter(" ".join(subject.format(**values).split()), body)

"""Emails to farmers, in the words of their language's pack."""

from dataclasses import dataclass

from paddyrules.languages import pack_of
from paddyrules.wording import News


@dataclass(frozen=True)
class Letter:
    subject: str
    body: str


def advice(news: News, language: str) -> list[str]:
    words = news.words(language)
    caution = words.young_email if news.spraying_would_harm else ""
    sentences = [words.email, caution or pack_of(language).advice["ask"]]
    return [sentence for sentence in sentences if sentence]


def letter(kind: str, news: News, language: str, link: str) -> Letter:
    """`kind` is "alert", "found", "nearby" or "correction"."""
    pack = pack_of(language)
    subject, opening = pack.letters[kind]
    sentences = [] if kind == "correction" else advice(news, language)
    body = "\n\n".join([opening, *sentences, pack.advice["link"]])
    values = {"sender": news.place.sender.name, "plot": news.place.plot, "problem": news.name(language)}
    return Letter(" ".join(subject.format(**values).split()), body.format(link=link, **values))

"""Keeps tokens and phone numbers out of logs, whichever library wrote the line."""

import logging
import re

# A path or a provider's error can carry either. Tokens are long and, unlike names in code, hold a digit.
PHONE = re.compile(r"(?:\+|%2B)\d{7,15}|(?<![\w.-])\d{9,15}(?![\w-])")
TOKEN = re.compile(r"(?<![\w:-])(?=[\w:-]*\d)[\w:-]{32,}")
# Some providers want their keys, which may be short, in the query.
KEY = re.compile(r"(?<=key=)[^&\s)]+", re.IGNORECASE)


class DiscreetFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = KEY.sub("[token]", super().format(record))
        return PHONE.sub("[phone]", TOKEN.sub("[token]", line))

"""Only someone who can read the server's console may create the first admin."""

from django.utils.crypto import salted_hmac


def setup_code() -> str:
    return salted_hmac("first admin", "", algorithm="sha256").hexdigest()[:32]


def setup_path() -> str:
    return f"/setup/?code={setup_code()}"

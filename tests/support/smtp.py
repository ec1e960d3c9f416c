"""A loopback SMTP server that keeps what it receives."""

import asyncio
import threading
from collections import deque
from email import message_from_bytes, policy

from aiosmtpd.smtp import SMTP

HANG_AFTER_SENDING = "hang"


class SmtpStandIn:
    """Use as a context manager. `emails` holds parsed `email.message.EmailMessage` objects.

    Given a TLS context, it demands STARTTLS, or with `implicit` speaks TLS from the start.
    """

    def __init__(self, tls=None, implicit=False):
        self._tls, self._starttls = (tls, None) if implicit else (None, tls)
        self.emails = []
        self.unknown_addresses = set()
        self._script = deque()
        self._changed = threading.Condition()
        self._listening = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    def __enter__(self):
        self._thread.start()
        assert self._listening.wait(30)
        return self

    def __exit__(self, *error):
        self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join()

    @property
    def settings(self):
        """Django settings that point the site here."""
        return {"EMAIL_CONFIGURED": True, "EMAIL_HOST": "127.0.0.1", "EMAIL_PORT": self.port}

    @property
    def env(self):
        """The same for a site in another process."""
        return {"EMAIL_URL": f"smtp://127.0.0.1:{self.port}"}

    def answer(self, *answers):
        """Script the next answers to DATA: a refusal such as "451 Try later", or HANG_AFTER_SENDING."""
        self._script.extend(answers)

    def emails_to(self, address):
        return [email for email in self.emails if email["To"] == address]

    def wait_for(self, count, timeout=30):
        with self._changed:
            arrived = self._changed.wait_for(lambda: len(self.emails) >= count, timeout)
        assert arrived, f"The SMTP server has {len(self.emails)} emails"
        return self.emails

    async def _serve(self):
        self._loop = asyncio.get_running_loop()
        self._closing = asyncio.Event()
        options = {"hostname": "localhost", "tls_context": self._starttls, "require_starttls": True}
        server = await self._loop.create_server(lambda: SMTP(self, **options), "127.0.0.1", 0, ssl=self._tls)
        self.port = server.sockets[0].getsockname()[1]
        self._listening.set()
        await self._closing.wait()
        server.close()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown_addresses:
            return f"550 No such user <{address}>"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        answer = self._script.popleft() if self._script else None
        if answer not in (None, HANG_AFTER_SENDING):
            return answer
        with self._changed:
            self.emails.append(message_from_bytes(envelope.content, policy=policy.default))
            self._changed.notify_all()
        if answer == HANG_AFTER_SENDING:
            await self._closing.wait()
        return "250 OK"


def text_of(email):
    return email.get_body(("plain",)).get_content()

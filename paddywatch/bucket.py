"""Files in an S3-compatible store, with one request for each read or write."""

import mimetypes
import os
import shutil
from contextlib import suppress
from functools import cached_property
from http import HTTPStatus
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from urllib.parse import quote

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest, AWSResponse
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.httpsession import URLLib3Session
from botocore.utils import get_environ_proxies
from django.core.files import File
from storages.backends.s3 import S3Storage

from paddywatch.processes import WEB_THREADS

_IN_MEMORY = 32 * 2**20


class BucketStorage(S3Storage):
    """django-storages asks twice for a file's size and starts a pool of threads to move it.

    That is meant for gigabytes. Even boto3's plain calls take twice as long as they need, so they are
    kept for when a bare signed request fails: they retry, find the bucket's region, and name the fault.
    """

    _needs_boto3 = False  # once the store has refused a bare request, as one in another region does

    def __init__(self, **settings: Any) -> None:
        # Many S3-compatible stores refuse the checksums that boto3 otherwise sends and asks for.
        plain = Config(
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        super().__init__(client_config=plain, **settings)

    def _open(self, name: str, mode: str = "rb") -> File[bytes]:
        try:
            answer = self._ask("GET", name, stream_output=True)
            body = (
                answer.raw if answer else self._client.get_object(Bucket=self.bucket_name, Key=name)["Body"]
            )
        except ClientError as error:
            if error.response["Error"]["Code"] == "NoSuchKey":
                raise FileNotFoundError(name) from error
            raise
        copy: IO[bytes] = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        shutil.copyfileobj(body, copy, 2**20)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: File[Any]) -> str:
        self.put(name, b"".join(content.chunks()))
        return name

    def put(self, name: str, data: bytes) -> None:
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        if not self._ask("PUT", name, data=data, headers={"Content-Type": kind}):
            self._client.put_object(Bucket=self.bucket_name, Key=name, Body=data, ContentType=kind)

    def _ask(self, method: str, name: str, **parts: Any) -> AWSResponse | None:
        """The answer to a bare request, if the store did as it was asked."""
        if self._needs_boto3:
            return None
        folder, keys, link = self._store
        request = AWSRequest(method, folder + quote(name), **parts)
        with suppress(BotoCoreError):
            S3SigV4Auth(keys.get_frozen_credentials(), "s3", self._client.meta.region_name).add_auth(request)
            if (answer := link.send(request.prepare())).status_code == HTTPStatus.OK:
                return answer
            answer.raw.drain_conn()
            self._needs_boto3 = answer.status_code < 500 and answer.status_code != HTTPStatus.NOT_FOUND
        return None

    @cached_property
    def _client(self) -> Any:
        """Threads may share it."""
        return self.bucket.meta.client

    @cached_property
    def _store(self) -> tuple[str, Any, URLLib3Session]:
        """The address that names follow, in the style that boto3 chooses; the keys; and the connections."""
        url = self._client.generate_presigned_url("get_object", {"Bucket": self.bucket_name, "Key": "-"})
        authority = os.environ.get("AWS_CA_BUNDLE") or True
        link = URLLib3Session(
            authority, get_environ_proxies(url), timeout=60, max_pool_connections=WEB_THREADS
        )
        return url.partition("-?")[0], self._create_session().get_credentials(), link

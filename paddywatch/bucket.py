"""Files in an S3-compatible store, with one request for each read or write."""

import mimetypes
import shutil
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from botocore.config import Config
from botocore.exceptions import ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage

_IN_MEMORY = 32 * 2**20


class BucketStorage(S3Storage):
    """django-storages asks twice for a file's size and starts a pool of threads to move it.

    That is meant for gigabytes. For a photo it costs a third as much as the model.
    """

    def __init__(self, **settings: Any) -> None:
        # Many S3-compatible stores refuse the checksums that boto3 otherwise sends and asks for.
        plain = Config(
            request_checksum_calculation="when_required", response_checksum_validation="when_required"
        )
        super().__init__(client_config=plain, **settings)

    def _open(self, name: str, mode: str = "rb") -> File[bytes]:
        try:
            body = self.bucket.meta.client.get_object(Bucket=self.bucket_name, Key=name)["Body"]
        except ClientError as error:
            if error.response["Error"]["Code"] == "NoSuchKey":
                raise FileNotFoundError(name) from error
            raise
        copy: IO[bytes] = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        shutil.copyfileobj(body, copy)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: File[Any]) -> str:
        self.put(name, b"".join(content.chunks()))
        return name

    def put(self, name: str, data: bytes) -> None:
        kind = mimetypes.guess_type(name)[0] or "application/octet-stream"
        self.bucket.meta.client.put_object(Bucket=self.bucket_name, Key=name, Body=data, ContentType=kind)

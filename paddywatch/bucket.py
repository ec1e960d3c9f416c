"""Files in an S3-compatible store, with one request for each read or write."""

import shutil
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from botocore.exceptions import ClientError
from django.core.files import File
from storages.backends.s3 import S3Storage
from storages.utils import clean_name

_IN_MEMORY = 32 * 2**20


class BucketStorage(S3Storage):
    """django-storages asks twice for a file's size and starts a pool of threads to move it.

    That is meant for gigabytes. For a photo it costs a third as much as the model.
    """

    def _open(self, name: str, mode: str = "rb") -> File[bytes]:
        try:
            body = self.bucket.meta.client.get_object(**self._address(name))["Body"]
        except ClientError as error:
            if error.response["Error"]["Code"] == "NoSuchKey":
                raise FileNotFoundError(name) from error
            raise
        copy: IO[bytes] = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        shutil.copyfileobj(body, copy)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: File[Any]) -> str:
        settings = self._get_write_parameters(name, content)
        self.bucket.meta.client.put_object(Body=b"".join(content.chunks()), **self._address(name), **settings)
        return clean_name(name)

    def _address(self, name: str) -> dict[str, str]:
        return {"Bucket": self.bucket_name, "Key": self._normalize_name(clean_name(name))}

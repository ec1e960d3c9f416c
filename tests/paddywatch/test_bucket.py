import pytest
from botocore.exceptions import ClientError
from django.core.files.base import ContentFile

from paddywatch.bucket import BucketStorage
from tests.support.servers import S3


@pytest.mark.slow
def test_a_bucket_gives_back_what_was_saved_and_knows_a_missing_file_from_a_fault(monkeypatch):
    with S3() as store:
        for name, value in store.env.items():
            monkeypatch.setenv(name, value)
        storage = BucketStorage(bucket_name=store.env["S3_BUCKET"], endpoint_url=store.env["S3_ENDPOINT"])
        calls = []
        storage.bucket.meta.client.meta.events.register(
            "before-call.s3", lambda model, **_: calls.append(model.name)
        )
        data = bytes(range(256)) * 1000
        name = storage.save("reports/tuần 1.pdf", ContentFile(data))
        with storage.open(name) as file:
            assert (file.size, file.read()) == (len(data), data)
        with pytest.raises(FileNotFoundError):
            storage.open("reports/none.pdf")
        assert calls == ["GetObject"]  # boto3 is asked only to name a fault

        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
        refused = BucketStorage(bucket_name=store.env["S3_BUCKET"], endpoint_url=store.env["S3_ENDPOINT"])
        for _ in range(2):
            with pytest.raises(ClientError, match="SignatureDoesNotMatch"):
                refused.put("photos/a.jpg", data)

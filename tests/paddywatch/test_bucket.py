import pytest
from django.core.files.base import ContentFile

from paddywatch.bucket import BucketStorage
from tests.support.servers import S3


@pytest.mark.slow
def test_a_bucket_gives_back_what_was_saved_and_knows_a_missing_file_from_a_fault(monkeypatch):
    with S3() as store:
        for name, value in store.env.items():
            monkeypatch.setenv(name, value)
        storage = BucketStorage(bucket_name=store.env["S3_BUCKET"], endpoint_url=store.env["S3_ENDPOINT"])
        data = bytes(range(256)) * 1000
        name = storage.save("reports/tuần 1.pdf", ContentFile(data))
        with storage.open(name) as file:
            assert (file.size, file.read()) == (len(data), data)
        with pytest.raises(FileNotFoundError):
            storage.open("reports/none.pdf")

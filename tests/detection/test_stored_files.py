import io
from uuid import uuid4

from django.db import OperationalError, connection
from PIL import Image

from detection.models import Photo
from detection.pictures import boxed_jpeg
from tests.support.photos import add_photo, picture, put_photo
from tests.support.world import run_jobs


def test_a_file_left_by_a_crash_is_swept_once_its_photo_is_stored(client, node, other_coop, settings):
    def fail_to_record(execute, sql, *rest):
        if sql.startswith('INSERT INTO "detection_photo"'):
            raise OperationalError("The database went away.")
        return execute(sql, *rest)

    def swept():
        run_jobs("chores.sweep_strays")
        return [str(path) for path in settings.MEDIA_ROOT.rglob("*.jpg")]

    data, uuid = picture(), uuid4()
    with connection.execute_wrapper(fail_to_record):
        assert put_photo(client, node, data, uuid=uuid).status_code == 503
    assert len(swept()) == 1  # for all that this database knows, the only copy

    assert put_photo(client, node, data, uuid=uuid).status_code == 201
    assert swept() == [Photo.objects.get().image.path]


def test_the_picture_for_an_email_speaks_the_readers_language(coop, plot):
    photo = add_photo(plot, "leaf_blast")
    assert boxed_jpeg(photo) == boxed_jpeg(photo, language=coop.language)
    assert boxed_jpeg(photo, language="vi") != boxed_jpeg(photo, language="en")


def test_the_picture_for_an_email_says_when_it_is_a_drawing(plot):
    photo, drawing = (
        Image.open(io.BytesIO(boxed_jpeg(add_photo(plot, is_drawing=drawn)))) for drawn in (False, True)
    )
    assert photo.size == (320, 240)
    darkest, lightest = drawing.crop((0, 240, 320, drawing.height)).convert("L").getextrema()
    assert lightest - darkest > 200  # white words on black

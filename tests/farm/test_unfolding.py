import io

import pytest
from django.utils import translation

from benchmarks.unfolding import FILES, zipped
from farm.imports.plotfiles.readers import read_file
from paddyvision.modelfile import ModelError
from paddyvision.vetting import vet


def test_a_small_file_that_unfolds_is_refused():
    tags = b"<kml>" + b'<a b=""/>' * 3_000_000 + b"</kml>"
    with pytest.raises(ValueError, match="far more than its size suggests"):
        read_file(io.BytesIO(zipped({"doc.kml": tags})), "plots.kmz")


def test_a_model_of_empty_nodes_is_refused():
    with pytest.raises(ModelError, match="too much memory"):
        vet(FILES["empty-nodes.onnx"]())


def test_the_other_process_speaks_the_users_language():
    with translation.override("vi"), pytest.raises(ValueError, match="không phải"):
        read_file(io.BytesIO(b"[]"), "plots.geojson")

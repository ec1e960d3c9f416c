"""Put new scorers into a model file."""

import json
from typing import Any

import numpy as np
import onnx

from paddyvision.modelfile import METADATA_KEY, Fusion
from paddyvision.scoring import Scorer


def with_settings(data: bytes, settings: dict[str, Any], scorer: Scorer, fusion: Fusion | None) -> bytes:
    """The scorer goes into the graph, so nodes and phones need know nothing of it."""
    model = onnx.load_model_from_string(data)
    (stored,) = (tensor for tensor in model.graph.initializer if tensor.name == "scorer")
    stored.CopyFrom(onnx.numpy_helper.from_array(scorer.weight.astype(np.float32), stored.name))
    settings = settings | {
        "thresholds": scorer.named_thresholds(settings["conditions"]),
        "calibration": settings["calibration"] | scorer.as_json(),
        "fusion": fusion and fusion.as_json(),
    }
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(settings)})
    return model.SerializeToString()

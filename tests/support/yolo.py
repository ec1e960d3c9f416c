"""Tiny files shaped like Ultralytics exports, and data sets laid out as users bring them."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from paddyvision.sketches import DRAWN, HEIGHT, WIDTH, sketch_jpeg, sketch_with_lesions


def yolo_model(names, answer, shape=(1, 3, 320, 320), **metadata):
    """A model that gives `answer` for any photo: for a plain export, rows of x, y, w, h and class scores."""
    graph = helper.make_graph(
        [helper.make_node("Identity", ["answer"], ["output0"])],
        "yolo",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("output0", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(np.array(answer, np.float32)[None], "answer")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {"names": str(dict(enumerate(names))), "task": "detect", **metadata})
    return model


def write_boxed(images, labels, seeds):
    """A drawing of each condition, and a healthy one, for each seed."""
    images.mkdir(parents=True)
    labels.mkdir(parents=True)
    for seed in seeds:
        for kind, condition in enumerate((*DRAWN, None)):
            (images / f"{condition}-{seed}.jpg").write_bytes(sketch_jpeg(condition, seed))
            lines = [
                f"{kind} {(x0 + x1) / 2 / WIDTH} {(y0 + y1) / 2 / HEIGHT} "
                f"{(x1 - x0) / WIDTH} {(y1 - y0) / HEIGHT}\n"
                for x0, y0, x1, y1 in sketch_with_lesions(condition, seed)[1]
            ]
            (labels / f"{condition}-{seed}.txt").write_text("".join(lines))


def write_roboflow(root):
    write_boxed(root / "train" / "images", root / "train" / "labels", (0, 1))
    write_boxed(root / "valid" / "images", root / "valid" / "labels", (2,))
    (root / "data.yaml").write_text("names: [Leaf Blast, BrownSpot, Bacterial Leaf Blight, leaf-folder]\n")
    return root

"""What the commands that need PyTorch share."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from paddyvision.datasets import DatasetError
from paddyvision.modelfile import ModelError

_EXTRA = {"torch", "torchvision", "timm", "cv2", "ncnn", "pnnx"}


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name not in _EXTRA:
            raise
        raise click.ClickException(
            f"This needs the training tools, and {error.name} is not installed. "
            "In PaddyWatch's folder run: make install-train"
        ) from error
    except (DatasetError, ModelError, OSError) as error:
        raise click.ClickException(str(error)) from error

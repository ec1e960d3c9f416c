"""Cut a leaf out of a photo taken on plain paper, so that it can be shown against any background."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Cutout:
    mask: NDArray  # 255 on the leaf, fading across its edge so that an enlarged outline is smooth
    centre: NDArray
    angle: float  # of its long axis, in radians
    length: float
    width: float


def cut_out(pixels: NDArray) -> Cutout | None:
    """The one leaf in the photo, or None if the photo is not of a leaf on a pale, plain ground."""
    red, green, blue = cv2.split(cv2.blur(pixels, (3, 3)).astype(np.float32))
    # Green, yellow and brown all lack blue; paper and its shadows do not.
    warmth = 1 - blue / (np.maximum(red, green) + 1)
    coloured = warmth > max(float(np.median(warmth)), 0) + 0.27
    if not 0.015 < coloured.mean() < 0.45 or np.median(warmth) > 0.2:
        return None
    closed = cv2.morphologyEx(coloured.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    outline = max(
        cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=cv2.contourArea
    )
    mask = np.zeros_like(closed)
    cv2.drawContours(mask, [outline], -1, (255,), cv2.FILLED)
    ground = cv2.dilate(mask, np.ones((13, 13), np.uint8)) == 0
    if not ground.any() or np.abs(cv2.Laplacian(green, cv2.CV_32F))[ground].mean() > 2:
        return None
    mask = cv2.erode(mask, np.ones((3, 3), np.uint8))  # the outermost pixels are partly paper
    points = np.argwhere(mask)[:, ::-1].astype(float)
    if len(points) < 0.6 * coloured.sum():
        return None
    mask = cv2.GaussianBlur(mask, (0, 0), 1.3)
    axis = np.linalg.eigh(np.cov(points.T))[1][:, 1]
    length = float(np.ptp(points @ axis)) + 1
    return Cutout(mask, points.mean(0), float(np.arctan2(axis[1], axis[0])), length, len(points) / length)

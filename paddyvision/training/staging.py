"""Stage training pictures so that only the leaf, and never its background, tells the label."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from paddyvision.labels import FAR, NOT_CROP
from paddyvision.training import damage
from paddyvision.training.canvas import (
    ABSENT,
    CROP,
    UNKNOWN,
    Canvas,
    Source,
    Window,
    affine,
    move_boxes,
    moved_hints,
    rotation,
    warp,
)
from paddyvision.training.clutter import clutter, distant_field
from paddyvision.training.pools import Pools

_NO_HINT = 0.12
_CRISP_EDGE = np.interp(np.arange(256), (110, 170), (0, 255)).astype(np.uint8)


class Stage:
    """Paints one canvas. Each public method is a kind of picture that a recipe's `mix` can name."""

    def __init__(self, pools: Pools, side: int, chance: Generator) -> None:
        self.pools, self.side, self.chance = pools, side, chance
        self.canvas = Canvas(side)

    def boxed(self) -> None:
        self._frame(self.pools.boxed.draw(self.chance), self.canvas.whole, self._between(0.7, 1.45))

    def framed(self) -> None:
        """A boxed photo much as it was taken: where a long lesion's box ends depends on the frame."""
        self._frame(self.pools.boxed.draw(self.chance), self.canvas.whole, self._between(0.85, 1.15))

    def mosaic(self) -> None:
        for window in self._four_windows(0.2):
            self._frame(self.pools.boxed.draw(self.chance), window, self._between(0.45, 1.05))

    def yolo_mosaic(self) -> None:
        """YOLOv8's own: four photos meet at a random point, then scale 0.5, translation 0.1 and flips."""
        zoom = self.chance.uniform(0.5, 1.5)
        shift = self.chance.uniform(-0.5, 0.5, 2) * zoom + self.chance.uniform(0.4, 0.6, 2)
        meeting = np.rint(shift * self.side)
        x, y = (int(place) for place in meeting.clip(0, self.side))
        for left, right, sideways in ((0, x, -1), (x, self.side, 1)):
            for top, bottom, upward in ((0, y, -1), (y, self.side, 1)):
                if left < right and top < bottom:
                    source = self.pools.boxed.draw(self.chance)
                    scale = zoom * self.side / source.size.max()
                    middle = meeting + source.size * scale / 2 * (sideways, upward)
                    matrix = affine(np.diag(self.chance.choice((-scale, scale), 2)), source.size / 2, middle)
                    self.canvas.place(source, matrix, (left, top, right, bottom))

    def lesion_free(self) -> None:
        """The part of a diseased close-up that has no box: a healthy photo from the very same source."""
        for _ in range(40):
            source = self.pools.lesioned.draw(self.chance)
            assert source.boxes is not None
            linear = self._turn(0) * self.side / source.size.min() * self._between(1.3, 2.8)
            matrix = self._aim(source, linear, self.canvas.whole, self.chance.random(2) * source.size)
            margin = self.side // 12
            around = (-margin, -margin, self.side + margin, self.side + margin)
            # A leaf with many boxed spots has unboxed ones too.
            if len(source.boxes) <= 4 and not move_boxes(source.boxes, matrix, around)[1].any():
                break
        self.canvas.place(source, matrix, self.canvas.whole)
        self.canvas.labels[0, CROP:] = UNKNOWN

    def healed(self) -> None:
        """A close-up with its spots painted out. Sometimes one is left, so paint does not mean health."""
        source = self.pools.spotted.draw(self.chance)
        assert source.boxes is not None
        boxes = self.chance.permutation(source.boxes)
        left = int(len(boxes) > 1 and self.chance.random() < 0.4)
        pixels = damage.paint_out(source.pixels, boxes[left:, 1:], self.chance)
        healed = Source(pixels, source.labels if left else frozenset(), boxes[:left])
        self._frame(healed, self.canvas.whole, self._between(0.9, 1.5))

    def field(self) -> None:
        source = self.pools.field.draw(self.chance)
        if source.hints is not None:
            self._hinted(source, self.canvas.whole, self._between(0.85, 1.8))
        elif source.labels:
            self._whole(source, self._between(0.85, 1.5), upright=self.chance.random() < 0.7)
        else:
            self.healthy()

    def halves(self) -> None:
        """The middles of two fields side by side, so that the look of the whole picture names neither."""
        split = int(self.side * self.chance.uniform(0.42, 0.58))
        for left, right in ((0, split), (split, self.side)):
            source = self.pools.field.draw(self.chance)
            linear = self._turn(0.3, self.chance.random() < 0.7) * self.side / np.sqrt(source.size.prod())
            spot = source.size * (0.5 + self.chance.triangular(-0.08, 0, 0.08, 2))
            middle = np.array([left + right, self.side]) / 2
            matrix = affine(linear * self._between(0.75, 1.1), spot, middle)
            self.canvas.place(source, matrix, (left, 0, right, self.side))

    def quarters(self) -> None:
        """Four fields, each cut to where the teacher sees its damage."""
        for window in self._four_windows(0.08):
            self._hinted(self.pools.field.draw(self.chance), window, self._between(0.65, 1.2))

    def grafted(self) -> None:
        """Damage moved into another field, beside healthy parts moved likewise: the seam means nothing."""
        self.healthy()
        size = (self.side, self.side)
        for window in self.chance.permutation(self._four_windows(0.08))[: self.chance.integers(1, 4)]:
            source = (self.pools.hinted if self.chance.random() < 0.7 else self.pools.healthy).draw(
                self.chance
            )
            middle = (window[:2] + window[2:]) / 2 * 0.85 + self.side * 0.075
            linear = self._turn(0.3, True) * self.side / np.sqrt(source.size.prod()) * self._between(0.7, 1.2)
            matrix = affine(linear, self._spot(source), middle)
            oval = np.zeros(size, np.uint8)
            cv2.ellipse(
                oval,
                (middle.tolist(), (self.chance.uniform(0.36, 0.6, 2) * self.side).tolist(), 0),
                (255,),
                cv2.FILLED,
            )
            pixels, opacity = warp(source.pixels, matrix, size, None), cv2.blur(oval, (15, 15))
            self.canvas.paste(pixels, opacity, source.label_row(), moved_hints(source, matrix, size))

    def ground(self) -> None:
        """The part of a damaged field where the teacher sees least: its soil, water and light are healthy."""
        source = self.pools.hinted.draw(self.chance)
        scale = self.side / np.sqrt(source.size.prod()) * self._between(1.7, 3)
        aims = [
            self._aim(source, self._turn(0, True) * scale, self.canvas.whole, spot * source.size)
            for spot in self.chance.random((6, 2))
        ]
        seen = [moved_hints(source, matrix / 16, (self.side // 16,) * 2).max() for matrix in aims]
        self.canvas.place(source, aims[int(np.argmin(seen))], self.canvas.whole)
        if min(seen) < _NO_HINT:
            self.canvas.labels[0, :CROP] = ABSENT

    def far(self) -> None:
        """A field from too far away: canopy photos shrunk until a leaf is a pixel or two wide."""
        pixels = distant_field(self.pools.canopy.draw(self.chance).pixels, self.side, self.chance)
        self._whole(Source(pixels, frozenset([FAR]), None), 1, upright=True)

    def healthy(self) -> None:
        """Any part of a healthy photo is healthy, so it can also stand in for a close-up."""
        zoom = self._between(0.85, 1.5) if self.chance.random() < 0.8 else self._between(1.5, 3.2)
        self._whole(self.pools.healthy.draw(self.chance), zoom, upright=self.chance.random() < 0.7)

    def paper(self) -> None:
        self._whole(self.pools.paper.draw(self.chance), self._between(0.95, 1.2), upright=False)

    def pasted(self) -> None:
        """Leaves from paper, healthy and diseased, side by side on a background that says nothing."""
        self._background()
        count = int(self.chance.choice((1, 2, 3), p=(0.25, 0.3, 0.45)))
        heading = self.chance.uniform(0, 2 * np.pi)
        for lane in range(count):
            example = self.pools.paper.pick(self.chance)
            source, leaf = self.pools.load(example), self.pools.cutouts[example]
            along = min(self.side * self.chance.uniform(1.05, 1.35) / leaf.length, self.side / 170)
            across = min(along * self._between(1, 4 / count + 0.4), self.side * 0.7 / count / leaf.width)
            stretch = np.diag([along, across * self.chance.choice((-1, 1))])
            linear = rotation(heading + self.chance.normal(0, 0.07)) @ stretch @ rotation(-leaf.angle)
            offset = ((lane + 0.5) / count - 0.5) * 0.75 + self.chance.normal(0, 0.08 / count)
            matrix = affine(linear, leaf.centre, self.side * (0.5 + rotation(heading) @ (0, offset)))
            size = (self.side, self.side)
            pixels = warp(source.pixels, matrix, size, None)
            if self.chance.random() < 0.7:
                # Leaves in the sun are brighter and less olive than leaves on a desk.
                gains = self.chance.uniform(1, 1.7) * np.array([self.chance.uniform(0.8, 1), 1, 1])
                veil = self.chance.uniform(0, 45) * np.array([0.7, 0.8, 1])
                pixels = cv2.transform(pixels, np.column_stack([np.diag(gains), veil]))
            opacity = cv2.LUT(warp(leaf.mask, matrix, size, 0), _CRISP_EDGE)
            self.canvas.paste(pixels, opacity, source.label_row(), moved_hints(source, matrix, size))

    def not_crop(self) -> None:
        if self.pools.not_crop and self.chance.random() < 0.7:
            self._everyday()
        else:
            self._whole(Source(clutter(self.side, self.chance), frozenset([NOT_CROP]), None), 1, upright=True)

    def sketch(self) -> None:
        self._frame(self.pools.sketch(self.chance), self.canvas.whole, self._between(1.1, 1.5))

    def _background(self) -> None:
        pools = self.pools
        options: list[tuple[Callable[[], None], int, float]] = [
            (self.healthy, len(pools.healthy), 0.33),
            (self.lesion_free, len(pools.lesioned), 0.25),
            (self._out_of_focus, len(pools.field), 0.14),
            (self._everyday, len(pools.not_crop), 0.13),
            (self._plain, 1, 0.15),
        ]
        weights = np.array([weight * bool(photos) for _, photos, weight in options])
        options[self.chance.choice(len(options), p=weights / weights.sum())][0]()
        self.canvas.boxes = self.canvas.boxes[:0]
        self.canvas.labels[0, self.canvas.labels[0] != ABSENT] = UNKNOWN
        self.canvas.boxed[0] = False
        if self.chance.random() < 0.5:
            self.canvas.pixels = cv2.GaussianBlur(self.canvas.pixels, (0, 0), self._between(0.6, 3))
        self.canvas.pixels = damage.shift_colour(self.canvas.pixels, self.chance, 0.02, 0.3, 0.3)

    def _everyday(self) -> None:
        self._whole(self.pools.not_crop.draw(self.chance), self._between(0.9, 2.2), upright=True)

    def _out_of_focus(self) -> None:
        """Any field, blurred until no disease can be told: its soil, water and straw are not lesions."""
        source = self.pools.field.draw(self.chance)
        blurred = cv2.GaussianBlur(source.pixels, (0, 0), source.size.max() / 90)
        self._whole(Source(blurred, frozenset(), None), self._between(1.2, 3), upright=True)

    def _plain(self) -> None:
        shades = (
            self.chance.uniform(150, 235) + self.chance.normal(0, 9, (2, 2, 1)) + self.chance.normal(0, 5, 3)
        )
        sheet = cv2.resize(shades.clip(0, 255).astype(np.uint8), (32, 32))
        self._whole(Source(sheet, frozenset(), None), 1, upright=True)
        self.canvas.labels[0, CROP:] = ABSENT, UNKNOWN

    def _whole(self, source: Source, zoom: float, upright: bool) -> None:
        """A photo with no boxes: its label could rest on any part, so little of it may be cut off."""
        linear = self._turn(0.2, upright) * self.side / np.sqrt(source.size.prod()) * zoom
        spot = source.size * (0.5 + self.chance.triangular(-0.5, 0, 0.5, 2) * max(1 - 1 / zoom, 0.08))
        self.canvas.place(source, affine(linear, spot, np.full(2, self.side / 2)), self.canvas.whole)

    def _four_windows(self, play: float) -> list[Window]:
        x, y = (int(share * self.side) for share in self.chance.uniform(0.5 - play, 0.5 + play, 2))
        return [(0, 0, x, y), (x, 0, self.side, y), (0, y, x, self.side), (x, y, self.side, self.side)]

    def _spot(self, source: Source) -> NDArray:
        """A place where the teacher sees damage, or else one near the middle, where photographers put it."""
        if source.hints is None:
            return source.size * (
                0.5 + self.chance.triangular(-1, 0, 1, 2) * (0.08 if source.labels else 0.3)
            )
        weights = source.hints.ravel().astype(float) ** 3
        row, column = divmod(
            self.chance.choice(weights.size, p=weights / weights.sum()), len(source.hints[0])
        )
        return (np.array([column, row]) + 0.5) / source.hints.shape[::-1] * source.size

    def _hinted(self, source: Source, window: Window, zoom: float) -> None:
        linear = self._turn(0.2, self.chance.random() < 0.7) * self.side / np.sqrt(source.size.prod()) * zoom
        spot = self._spot(source) + self.chance.normal(0, 0.06, 2) * source.size
        self.canvas.place(source, self._aim(source, linear, window, spot), window)

    def _frame(self, source: Source, window: Window, zoom: float) -> None:
        """A boxed photo, aimed near one of its lesions."""
        linear = (
            self._turn(0.3)
            * self.side
            / source.size.max()
            * zoom
            * (source.size.max() / source.size.min()) ** 0.3
        )
        spot = self.chance.random(2) * source.size
        if source.boxes is not None and len(source.boxes) and self.chance.random() < 0.85:
            box = source.boxes[self.chance.integers(len(source.boxes))]
            spot = 0.75 * (box[1:3] + box[3:]) / 2 + 0.25 * spot
        self.canvas.place(source, self._aim(source, linear, window, spot), window)

    def _aim(self, source: Source, linear: NDArray, window: Window, spot: NDArray) -> NDArray:
        """Bring `spot` as near to the window's middle as leaves the least of the window empty."""
        low, high = np.array(window[:2]), np.array(window[2:])
        reach = np.abs(np.linalg.inv(linear)) @ (high - low) / 2
        limits = np.sort([reach, source.size - reach], axis=0)
        return affine(linear, np.clip(spot, *limits), (low + high) / 2)

    def _turn(self, tilt: float, upright: bool = False) -> NDArray:
        angle = 0.0 if upright else int(self.chance.integers(4)) * np.pi / 2
        angle += self.chance.uniform(-tilt, tilt) * (self.chance.random() < 0.4)
        squeeze = self._between(0.87, 1.15)
        return rotation(angle) @ np.diag([squeeze * self.chance.choice((-1, 1)), 1 / squeeze])

    def _between(self, low: float, high: float) -> float:
        return float(np.exp(self.chance.uniform(np.log(low), np.log(high))))

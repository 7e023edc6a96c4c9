from typing import Any

import numpy as np

from ortops.cases import Case, Oracle, Suite
from ortops.schemas.nodes import Array
from ortops.schemas.ocr.contours import OCR_FIND_CONTOURS

from ._polygons import EXAMPLE_CONTOURS, EXAMPLE_MASK, OPENCV, box, packed


def _find_in_opencv(img: Array, *, value_mode: int) -> list[Array]:
    import cv2

    contours, links = cv2.findContours(img, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = [contour[:, 0] for i, contour in enumerate(contours) if links[0, i, 3] < 0]
    return packed(*sorted(outer, key=lambda contour: tuple(contour[0, ::-1])))


def checkerboard(side: int) -> Array:
    return (np.add.outer(np.arange(side), np.arange(side)) % 2).astype(np.uint8)


def rings(side: int) -> Array:
    """Nested squares, one pixel thick and one apart."""
    depth = np.minimum(np.arange(side), np.arange(side)[::-1])
    return np.asarray(np.minimum.outer(depth, depth) % 2 == 0, np.uint8)


def spiral(side: int) -> Array:
    """The rings, each cut open and joined to the next."""
    mask = rings(side)
    corners = np.arange(0, side // 2 - 2, 2)
    mask[corners + 1, corners], mask[corners + 2, corners + 1] = 0, 1
    return mask


def _case(name: str, mask: Any, value_mode: int = 0, **result: Any) -> Case:
    attrs = {"value_mode": value_mode}
    return Case(name, OCR_FIND_CONTOURS, [np.asarray(mask, np.uint8)], attrs, **result)


def _cases() -> list[Case]:
    comb = np.tile([[1, 0], [1, 0], [1, 1]], (1, 70))
    noise = np.random.default_rng(0).random((150, 200))
    return [
        _case("line_and_speck", EXAMPLE_MASK, outputs=EXAMPLE_CONTOURS),
        _case("blank", np.zeros((5, 70)), outputs=packed()),
        _case("one_pixel", [[1]], outputs=packed([0, 0])),
        _case("one_row", np.ones((1, 200)), outputs=packed([0, 0, 199, 0])),
        _case("one_column", np.ones((9, 1)), outputs=packed([0, 0, 0, 8])),
        *(
            _case(f"full_{n}_wide", np.ones((3, n)), outputs=packed(box(0, 0, n - 1, 2)))
            for n in (57, 58, 63, 64, 65, 128)
        ),
        _case("foreground_255", 255 * EXAMPLE_MASK, 1, outputs=EXAMPLE_CONTOURS),
        _case("any_value_is_foreground", [[2, 128, 0, 254]], outputs=packed([0, 0, 1, 0], [3, 0])),
        _case("island_in_a_hole", rings(5), outputs=packed(box(0, 0, 4, 4), [2, 2])),
        _case("first_pixel_visited_twice", [[0, 1, 0], [1, 0, 1]]),
        _case("teeth_joined_below", comb),
        _case("checkerboard", checkerboard(67)),
        _case("spiral", spiral(131)),
        _case("many_specks", noise < 0.2),
        _case("one_tangle", noise < 0.5),
        _case("empty", np.zeros((0, 4)), error="img must not be empty, got the shape [0, 4]"),
        _case("too_wide", np.zeros((1, 2**19 + 1)), error="524288 on a side"),
        _case("colour", np.zeros((2, 2, 3)), error="img must have rank 2, got 3"),
        _case("unknown_mode", [[1]], 2, error="value_mode must be 0 or 1, got 2"),
    ]


def _draw(rng: np.random.Generator) -> Case:
    mask = rng.random(rng.integers(1, 16, 2)) < rng.random()
    # Stretching makes the long level borders that the kernel skips along.
    mask = mask.repeat(rng.integers(1, rng.choice([2, 5, 80]), mask.shape[1]), axis=1)
    mask ^= rng.random(mask.shape) < rng.choice([0, 0.02])
    return _case("random", mask * rng.integers(1, 256, mask.shape), int(rng.integers(2)))


CONTOURS = Suite(OCR_FIND_CONTOURS, Oracle(OPENCV, _find_in_opencv), _cases, _draw)

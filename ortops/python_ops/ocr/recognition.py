from collections import Counter

import numpy as np

from ortops.python_ops import Array, implements, require
from ortops.python_ops.sampling.resize_v2 import resize_bilinear
from ortops.schemas.ocr.recognition import OCR_IDENTIFY_PRE_HANDLE, OCR_RECOGNITION_PRE_HANDLE
from ortops.schemas.sampling._images import SIDE

from ._images import check_length, check_result_pixels, in_layout, unpack_images
from ._polygons import round_half_up


def _check_side(name: str, side: int) -> None:
    require(side <= SIDE.value, f"attribute {name} must be at most {SIDE.value}, got {side}")


@implements(OCR_IDENTIFY_PRE_HANDLE)
def identify_pre_handle(
    imgs_data: Array,
    imgs_offset: Array,
    imgs_size: Array,
    *,
    size: tuple[int, ...],
    data_format: str,
) -> Array:
    require(
        len(size) == 2, f"attribute size must hold a height and a width, got {len(size)} values"
    )
    for side in size:
        _check_side("size", side)
    images = unpack_images(imgs_data, imgs_offset, imgs_size, data_format)
    check_result_pixels(len(images) * size[0] * size[1])
    resized = [resize_bilinear(image, *size) for image in images]
    return in_layout(np.reshape(resized, (-1, *size, 3)), data_format)


def _line_width(index: int, image: Array, height: int) -> int:
    width = max(1, round_half_up(image.shape[1] * height / image.shape[0]))
    require(
        width <= SIDE.value,
        f"image {index} would be {width} wide, which is above the limit of {SIDE.value}",
    )
    return width


@implements(OCR_RECOGNITION_PRE_HANDLE)
def recognition_pre_handle(
    imgs_data: Array,
    imgs_offset: Array,
    imgs_size: Array,
    langs: Array,
    langs_score: Array,
    *,
    batch_size: int,
    data_format: str,
    pad_mode: str,
    piece_height: int,
    piece_width: int,
    piece_overlap: int,
) -> tuple[Array, list[int], list[int], list[int]]:
    _check_side("piece_height", piece_height)
    _check_side("piece_width", piece_width)
    require(
        piece_overlap == 0 or piece_overlap < piece_width,
        f"attribute piece_overlap must be 0 or less than piece_width, {piece_width}, "
        f"got {piece_overlap}",
    )
    images = unpack_images(imgs_data, imgs_offset, imgs_size, data_format)
    check_length("langs", langs, len(images))
    check_length("langs_score", langs_score, len(images))

    widths = [_line_width(i, image, piece_height) for i, image in enumerate(images)]
    piece_width = piece_width or (max(widths, default=1) + 7) // 8 * 8
    starts = [range(0, max(w - piece_overlap, 1), piece_width - piece_overlap) for w in widths]
    pieces: Counter[int] = Counter()
    for language, own_starts in zip(langs.tolist(), starts, strict=True):
        pieces[language] += len(own_starts)
    padded = {language: n + -n % batch_size for language, n in sorted(pieces.items())}
    check_result_pixels(sum(padded.values()) * piece_height * piece_width)

    imgs = np.zeros((sum(padded.values()), piece_height, piece_width, 3), np.uint8)
    relation, fillers = [-1] * len(imgs), [piece_width] * len(imgs)
    batch_languages: list[int] = []
    for language, rows in padded.items():
        row = len(batch_languages) * batch_size
        end = row + rows
        for i in np.flatnonzero(langs == language).tolist():
            line = resize_bilinear(images[i], piece_height, widths[i])
            for start in starts[i]:
                piece = line[:, start : start + piece_width]
                if pad_mode == "REPLICATE":
                    imgs[row] = piece[:, -1:]
                imgs[row, :, : piece.shape[1]] = piece
                relation[row], fillers[row] = i, piece_width - piece.shape[1]
                row += 1
        if pad_mode == "REPLICATE":
            imgs[row:end] = imgs[row - 1]
        batch_languages += [language] * (rows // batch_size)
    return in_layout(imgs, data_format), relation, batch_languages, fillers

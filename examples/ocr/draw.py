"""Shows what was read: the boxes over the image, and beside it the text in the same boxes."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

COLOURS = ("#d62728", "#1f77b4", "#2ca02c", "#9467bd")


def write_in_box(
    sheet: Image.Image, line: str, box: np.ndarray, font: ImageFont.FreeTypeFont
) -> None:
    width, height = math.dist(box[0], box[1]), math.dist(box[0], box[3])
    size = min(0.8 * height, 0.97 * width * font.size / max(font.getlength(line), 1))
    label = Image.new("L", (int(width) + 1, int(height) + 1))
    middle = label.width / 2, label.height / 2
    ImageDraw.Draw(label).text(middle, line, 255, font.font_variant(size=max(size, 1)), "mm")
    dx, dy = box[1] - box[0]
    label = label.rotate(-math.degrees(math.atan2(dy, dx)), Image.Resampling.BICUBIC, expand=True)
    left, top = np.rint(box.mean(axis=0) - np.divide(label.size, 2)).astype(int)
    sheet.paste("black", (left, top), label)


def draw(image: Path, text: Iterable[str], boxes: np.ndarray, font_name: str) -> Image.Image:
    font = ImageFont.truetype(font_name, 32)
    with Image.open(image) as file:
        sheet = Image.new("RGBA", file.size, "white")
        page = Image.alpha_composite(sheet, file.convert("RGBA"))
    for number, (line, box) in enumerate(zip(text, boxes, strict=True)):
        colour = COLOURS[number % len(COLOURS)]
        ImageDraw.Draw(page).polygon(box.ravel().tolist(), outline=colour, width=2)
        ImageDraw.Draw(sheet).polygon(box.ravel().tolist(), outline=colour)
        write_in_box(sheet, line, box, font)
    both = Image.new("RGB", (2 * page.width, page.height))
    both.paste(page)
    both.paste(sheet, (page.width, 0))
    return both

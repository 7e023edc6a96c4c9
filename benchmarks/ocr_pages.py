"""Rendered pages with known text, and how far a reading is from it."""

import io
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

WORDS = """
    about account across address afternoon amount answer autumn balance basket before between
    bridge brought cabinet carried centre change circuit coffee company copper corner delivery
    distance double during early engine evening every example factory family field figure follow
    freight garden general granite harbour heavy hundred invoice island journey kitchen ladder
    language letter library market measure meeting minute morning mountain network number office
    order package paper payment people picture platform quarter question quickly railway receipt
    record river schedule second service signal station summer supply system table thousand ticket
    timber together travel valley village voltage warehouse weather weight window winter yellow zone
    a an and at by for from in is of on the to was with
""".split()  # noqa: SIM905 - a list literal would take a line a word
SANS, SERIF, MONO = "DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSansMono.ttf"
BOLD, ITALIC = "DejaVuSans-Bold.ttf", "DejaVuSerif-Italic.ttf"
MARGIN = 24


@dataclass(frozen=True)
class Page:
    name: str
    file: bytes
    #: In reading order.
    lines: Sequence[str]
    clean: bool = True


def encode(image: Image.Image, file_format: str = "PNG", **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, file_format, **options)
    return file.getvalue()


def _word(rng: random.Random) -> str:
    word = rng.choice(WORDS)
    odd_ones = [word.capitalize(), f"{word},", f"{word}.", str(rng.randrange(2, 9999))]
    return rng.choice(odd_ones) if rng.random() < 0.25 else word


def paragraph(
    rng: random.Random,
    font_name: str,
    size: int,
    width: int,
    count: int,
    inks: Sequence[str] = ("black",),
    paper: str = "white",
) -> tuple[Image.Image, list[str]]:
    font, pitch = ImageFont.truetype(font_name, size), round(1.6 * size)
    image = Image.new("RGB", (width, 2 * MARGIN + (count - 1) * pitch + size), paper)
    lines = []
    for number in range(count):
        line = _word(rng)
        while font.getlength(longer := f"{line} {_word(rng)}") < width - 2 * MARGIN:
            line = longer
        ink = inks[number % len(inks)]
        ImageDraw.Draw(image).text((MARGIN, MARGIN + number * pitch), line, ink, font)
        lines.append(line)
    return image, lines


def _table(rng: random.Random, rows: int) -> tuple[Image.Image, list[str]]:
    font, (width, height) = ImageFont.truetype(SANS, 18), (170, 40)
    image = Image.new("RGB", (3 * width + 2 * MARGIN, rows * height + 2 * MARGIN), "white")
    pen, cells = ImageDraw.Draw(image), []
    for row in range(rows):
        texts = rng.choice(WORDS[:-15]), str(rng.randrange(2, 300)), f"{rng.uniform(1, 900):.2f}"
        for column, text in enumerate(texts):
            x, y = MARGIN + column * width, MARGIN + row * height
            pen.rectangle((x, y, x + width, y + height), outline="grey")
            pen.text((x + 14, y + 10), text, "black", font)
        cells += texts
    return image, cells


def scanned(image: Image.Image, rng: random.Random, degrees: float) -> bytes:
    """Tilted, blurred, noisy and compressed."""
    tilted = image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    pixels = 0.85 * np.asarray(tilted.filter(ImageFilter.GaussianBlur(0.5))) + 20
    pixels += np.random.default_rng(rng.getrandbits(32)).normal(0, 10, pixels.shape)
    return encode(Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), "JPEG", quality=60)


def pages(seed: int, lines: int) -> list[Page]:
    """One page of each kind, of about `lines` lines."""
    rng = random.Random(seed)

    def plain(name: str, drawn: tuple[Image.Image, list[str]], turn: int = 0) -> Page:
        return Page(name, encode(drawn[0].rotate(turn)), drawn[1])

    tilted, tilted_lines = paragraph(rng, SERIF, 20, 600, lines)
    degrees = rng.choice([-1, 1]) * rng.uniform(4, 10)
    return [
        plain("sans", paragraph(rng, SANS, 16, 640, lines)),
        plain("serif", paragraph(rng, SERIF, 24, 900, lines)),
        plain("small monospace", paragraph(rng, MONO, 13, 420, lines)),
        plain("italic", paragraph(rng, ITALIC, 19, 560, lines)),
        plain("colour", paragraph(rng, BOLD, 22, 620, lines, ("gold", "white", "cyan"), "navy")),
        plain("table", _table(rng, lines)),
        plain("strip", paragraph(rng, SANS, 22, 700, 1)),
        plain("upside down", paragraph(rng, SANS, 18, 600, lines), turn=180),
        plain("blank", (Image.new("RGB", (400, 300), "white"), [])),
        Page("tilted noisy JPEG", scanned(tilted, rng, degrees), tilted_lines, clean=False),
    ]


def character_errors(page: Page, reading: Iterable[str]) -> int:
    """The Levenshtein distance, with lines joined by spaces. So order counts, and spacing too."""
    truth = np.array(list(" ".join(page.lines)), str)
    positions = row = np.arange(len(truth) + 1)
    for character in " ".join(line.strip() for line in reading):
        replaced = np.minimum(row[1:] + 1, row[:-1] + (truth != character))
        row = np.minimum.accumulate(np.append(row[0] + 1, replaced) - positions) + positions
    return int(row[-1])


def characters(page: Page) -> int:
    return len(" ".join(page.lines))

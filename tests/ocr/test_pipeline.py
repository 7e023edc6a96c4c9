"""The OCR example from end to end: one file, in a stock ONNX Runtime session."""

import functools
import io
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import ortops
from benchmarks.ocr_accuracy import rapidocr_readers
from benchmarks.ocr_pages import SANS, Page, character_errors, characters, encode, pages, paragraph
from examples.ocr.build import BUNDLED, build, rapidocr_file
from examples.ocr.read import load, read

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in pages(seed=7, lines=3)}
NOTE, NOTE_LINES = paragraph(random.Random(8), SANS, 22, 360, 2)


@pytest.fixture(scope="module")
def model():
    return build()


@pytest.fixture(scope="module")
def reader(model):
    return functools.cache(functools.partial(read, load(model.SerializeToString())))


def test_errors_are_counted_as_edits():
    page = Page("example", b"", ["kitten on", "a mat"])
    readings = [page.lines, ["sitting on a mat"], ["a mat", "kitten on"], []]
    assert [character_errors(page, reading) for reading in readings] == [0, 3, 12, 15]


@pytest.mark.parametrize("name", PAGES)
def test_page_is_read(reader, name):
    page = PAGES[name]
    text, boxes, confidences = reader(page.file)
    assert character_errors(page, text) <= (0.01 if page.clean else 0.03) * characters(page)
    assert text.shape == confidences.shape == (len(page.lines),)
    assert boxes.shape == (len(page.lines), 4, 2)
    assert ((confidences > 0.9) & (confidences <= 1)).all()


def test_no_more_errors_than_rapidocr(reader):
    rapidocr = rapidocr_readers()["RapidOCR"]
    # RapidOCR enlarges small pages many times over, so it is asked only where we are not perfect.
    for page in PAGES.values():
        errors = character_errors(page, reader(page.file)[0])
        if errors or not page.clean:
            assert errors <= character_errors(page, rapidocr(page.file)), page.name


@pytest.mark.parametrize("degrees", [0, 180, 20, 200, -30])
def test_boxes_hold_the_ink_and_start_at_the_top_left_of_the_text(reader, degrees):
    image = NOTE.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    text, boxes, _ = reader(encode(image))
    assert list(text) == NOTE_LINES
    for box in boxes:
        dx, dy = box[1] - box[0]
        assert abs((np.degrees(np.arctan2(-dy, dx)) - degrees + 180) % 360 - 180) < 3
        ImageDraw.Draw(image).polygon(box.ravel().tolist(), fill="white")
    assert np.asarray(image).min() > 128


def test_tilted_table_is_read_row_by_row(reader):
    table = Image.open(io.BytesIO(PAGES["table"].file))
    tilted = table.rotate(12, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    assert list(reader(encode(tilted))[0]) == PAGES["table"].lines


def test_characters_beyond_ascii(reader):
    line, image = "Crème brûlée für 12 €", Image.new("RGB", (400, 70), "white")
    ImageDraw.Draw(image).text((20, 18), line, "black", ImageFont.truetype(SANS, 28))
    assert list(reader(encode(image))[0]) == [line]


def ink_on_nothing(mode):
    image = Image.new(mode, NOTE.size)
    image.putalpha(ImageOps.invert(NOTE.convert("L")))
    return image


def without_alpha():
    image = NOTE.copy()
    image.putalpha(0)
    return image


FILES = {
    "grey JPEG": lambda: encode(NOTE.convert("L"), "JPEG"),
    "GIF": lambda: encode(NOTE, "GIF"),
    "WebP": lambda: encode(NOTE, "WEBP"),
    "BMP with unused alpha": lambda: encode(without_alpha(), "BMP"),
    "transparent PNG": lambda: encode(ink_on_nothing("RGBA")),
    "transparent grey PNG": lambda: encode(ink_on_nothing("LA")),
}


@pytest.mark.parametrize("kind", FILES)
def test_kinds_of_file(reader, kind):
    assert list(reader(FILES[kind]())[0]) == NOTE_LINES


@pytest.mark.parametrize("size", [(1, 1), (3000, 1), (1, 500)])
def test_degenerate_image_has_no_text(reader, size):
    assert reader(encode(Image.new("RGB", size, "white")))[0].size == 0


@pytest.mark.parametrize("file", [b"", b"not an image", encode(NOTE)[:200]], ids=len)
def test_bad_file_is_refused(reader, file):
    with pytest.raises(Exception, match="DecodeImageV3: "):
        reader(file)


def test_python_ops_read_the_same(model, reader):
    file = encode(NOTE.rotate(185, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    session = ortops.InferenceSession(model, backend="python")
    text, boxes, confidences = session.run(None, {"image": np.frombuffer(file, np.uint8)})
    assert [line.decode() for line in text] == NOTE_LINES
    np.testing.assert_array_equal(boxes, reader(file)[1])
    np.testing.assert_allclose(confidences, reader(file)[2], rtol=1e-5)


def test_model_is_valid_and_credits_the_weights(model):
    onnx.checker.check_model(model, full_check=True)
    assert {opset.domain for opset in model.opset_import} == {"", "ai.ortops"}
    properties = {entry.key: entry.value for entry in model.metadata_props}
    assert "Baidu" in properties["notice"] and "modified" in properties["notice"]
    assert "TERMS AND CONDITIONS" in properties["license"]


def run_example(module, *arguments):
    command = [sys.executable, "-m", f"examples.ocr.{module}", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")


def test_commands_with_own_recogniser_and_characters(model, tmp_path):
    listed = next(entry.value for entry in model.metadata_props if entry.key == "character")
    alphabet, file, image, picture = (tmp_path / n for n in ("a.txt", "m.onnx", "i.png", "p.png"))
    alphabet.write_text(listed.replace("e", "ə ") + "\n \n", encoding="utf-8-sig", newline="\r\n")
    recogniser = rapidocr_file(BUNDLED["recogniser"])
    built = run_example("build", file, "--recogniser", recogniser, "--characters", alphabet)
    assert built.returncode == 0, built.stderr

    NOTE.save(image)
    result = run_example("read", file, image, "--draw", picture)
    assert (result.returncode, result.stderr) == (0, "")
    printed = [row.split("\t")[-1] for row in result.stdout.splitlines()]
    assert printed == [line.replace("e", "ə") for line in NOTE_LINES] != NOTE_LINES
    drawn = np.asarray(Image.open(picture))
    assert drawn.shape == (NOTE.height, 2 * NOTE.width, 3)
    assert (drawn[:, NOTE.width :].max(axis=2) < 60).sum() > 500, "the text is missing"


def test_wrong_number_of_characters_is_refused(tmp_path):
    (alphabet := tmp_path / "characters.txt").write_text("a\nb\n")
    with pytest.raises(ValueError, match="needs 18708 characters, got 2"):
        build(alphabet)

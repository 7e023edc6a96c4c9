"""Compares the OCR example's character errors and time per page with RapidOCR's.

Usage: python -m benchmarks.ocr_accuracy [--seed N] [--lines N]
"""

import argparse
import time
from collections.abc import Callable, Iterable

from rapidocr import RapidOCR

from benchmarks.ocr_pages import character_errors, characters, pages
from examples.ocr.build import BUNDLED, build, rapidocr_file
from examples.ocr.read import load, read

Reader = Callable[[bytes], Iterable[str]]


def rapidocr_readers() -> dict[str, Reader]:
    # With every file named, RapidOCR never looks for one to download.
    stages = zip(("Det", "Cls", "Rec"), BUNDLED.values(), strict=True)
    paths = {f"{stage}.model_path": str(rapidocr_file(name)) for stage, name in stages}
    engine = RapidOCR(params={"Global.log_level": "error", **paths})
    return {
        "RapidOCR": lambda file: engine(file, use_cls=True).txts or (),
        "RapidOCR, no classifier": lambda file: engine(file, use_cls=False).txts or (),
    }


def _print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ocr_accuracy", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="chooses the pages' text")
    parser.add_argument("--lines", type=int, default=12, help="lines on a page")
    arguments = parser.parse_args()
    session, corpus = load(build().SerializeToString()), pages(arguments.seed, arguments.lines)
    contenders = {"ortops": lambda file: read(session, file)[0], **rapidocr_readers()}
    _print_row("Page", "Characters", *contenders)
    _print_row("---", *["---:"] * (len(contenders) + 1))
    errors, seconds = dict.fromkeys(contenders, 0), dict.fromkeys(contenders, 0.0)
    for page in corpus:
        cells = [page.name, characters(page)]
        for name, reader in contenders.items():
            start = time.perf_counter()
            reading = reader(page.file)
            seconds[name] += time.perf_counter() - start
            cells.append(count := character_errors(page, reading))
            errors[name] += count
        _print_row(*cells)
    total = sum(map(characters, corpus))
    _print_row("Error rate", total, *(f"{count / total:.2%}" for count in errors.values()))
    _print_row("Seconds", "", *(f"{spent:.1f}" for spent in seconds.values()))


if __name__ == "__main__":
    main()

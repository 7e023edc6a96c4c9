"""The options of every subcommand. They become the keywords of its module's `main`."""

from argparse import SUPPRESS, Action, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

_FILES = (
    "TFRecord files, JSON Lines of Examples, text with one document on each line, or images, "
    "as the model's input needs. Any may be gzipped; - is standard input"
)


class _Version(Action):
    def __call__(self, parser: ArgumentParser, namespace: Namespace, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"ortops {version('ortops')}, ONNX Runtime {version('onnxruntime')}")
        parser.exit()


def _at_least(least: int, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not kind(text) >= least:
            raise ArgumentTypeError(f"must be at least {least}, got {text}")
        return kind(text)

    return number


def _add_names(parser: ArgumentParser, flag: str, text: str) -> None:
    parser.add_argument(
        flag, type=lambda names: names.split(","), action="extend", metavar="A,B", help=text
    )


def _add_verbose(parser: ArgumentParser) -> None:
    parser.add_argument("--verbose", action="store_true", help="show TensorFlow's log")


def _convert(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a SavedModel folder, or a .pb or .pbtxt graph")
    add("-o", "--output", type=Path, required=True, metavar="OUT.onnx")
    add("--signature", help="default: serving_default, or the only one")
    _add_names(parser, "--inputs", "the tensors of a graph to feed (default: its placeholders)")
    _add_names(parser, "--outputs", "the tensors of a graph to compute, such as y:0")
    add(
        "--plain-strings",
        action="store_true",
        help="keep binary inputs as string tensors, for C, C++ and C# hosts",
    )
    add(
        "--external-data",
        action="store_true",
        help="put the weights in OUT.onnx.data, as happens anyway when they near 2 GB",
    )
    _add_verbose(parser)


def _run(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL.onnx")
    add("files", nargs="+", metavar="FILE", help=_FILES)
    add("-o", "--output", default="-", metavar="OUT.jsonl", help="default: standard output")
    _add_names(parser, "--outputs", "the outputs to write (default: all)")
    add("--batch-size", type=_at_least(1), metavar="N", help="default: 1024, or 16 with images")
    add(
        "--per-record",
        action="store_true",
        help="run each record alone and write its outputs whole, for those without a batch axis",
    )
    add("--threads", type=_at_least(1), metavar="N", help="default: one for each core")
    add("--backend", choices=("native", "python"), default="native")


def _verify(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("saved_model", type=Path, metavar="SAVED_MODEL")
    add("model", type=Path, metavar="MODEL.onnx")
    add("files", nargs="*", metavar="FILE", help=f"{_FILES}. Default: records made for the model")
    add("--signature", help="default: the one that the model was converted from")
    add(
        "--records",
        type=_at_least(1),
        metavar="N",
        help="how many to compare (default: all in the files, or 512 made ones)",
    )
    add("--batch-size", type=_at_least(1), metavar="N", help="default: 128, or 16 with images")
    add("--rtol", type=_at_least(0, float), default=1e-4, help="for floats (default: %(default)s)")
    add("--atol", type=_at_least(0, float), default=1e-5, help="for floats (default: %(default)s)")
    add("--seed", type=_at_least(0), default=0, help="for the records that are made")
    _add_verbose(parser)


def _conformance(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("ops", nargs="*", metavar="OP", help="default: every op")
    _add_names(parser, "--runtimes", "of native, pyop, reference and tensorflow (default: all)")
    add(
        "--backend",
        action="append",
        dest="backends",
        metavar="MODULE",
        help="test this onnx.backend module instead",
    )
    add("--random", type=_at_least(0), default=0, metavar="N", help="add N seeded cases to each op")
    add("--export", type=Path, dest="folder", metavar="FOLDER", help="write the cases; run nothing")
    _add_verbose(parser)


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="ortops", description="Runs TensorFlow models, input ops included, in ONNX Runtime."
    )
    parser.add_argument("--version", action=_Version, nargs=0, default=SUPPRESS)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, add_arguments, summary in (
        ("convert", _convert, "convert a TensorFlow model to ONNX"),
        ("run", _run, "score files of records, and write a line of JSON for each"),
        ("verify", _verify, "compare a converted model with its SavedModel"),
        ("conformance", _conformance, "hold runtimes to every op's cases, or export the cases"),
    ):
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    return parser

"""Scoring in Apache Beam: a `ModelHandler` for `RunInference`."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ._batch.json_lines import json_lines
from ._batch.scorer import Refusal, Scorer
from ._extras import require_extra

require_extra("beam", "Scoring in Beam", "apache_beam")

from apache_beam.io.filesystems import FileSystems  # noqa: E402
from apache_beam.ml.inference.base import ModelHandler, PredictionResult  # noqa: E402

__all__ = ["BadRecord", "OrtopsModelHandler", "to_json"]


class BadRecord(NamedTuple):
    """An element that the model refused, as it arrives in the dead-letter output."""

    element: Any
    reason: str


def _raise_if_bad(result: Any) -> Any:
    if isinstance(result, BadRecord):
        raise ValueError(result.reason)
    return result


def _is_keyed(element: Any) -> bool:
    return isinstance(element, tuple)


class OrtopsModelHandler(ModelHandler[Any, Any, Scorer]):
    """Scores records with a converted model whose one input is a string.

    A record, `bytes` or `str`, becomes a `PredictionResult` whose `inference` maps each output's
    name to the record's row. A `(key, record)` pair becomes `(key, PredictionResult)`, so there is
    no need for `KeyedModelHandler`.

    A bad record fails the pipeline. With `RunInference.with_exception_handling` it goes, as a
    `BadRecord`, to `failed_postprocessing[0]`, and the rest of its batch is scored.

    Args:
        model_uri: A path on the workers, or a URL of any of Beam's file systems.
        outputs: The outputs wanted. The default is all.
        per_record: Run each record alone and take its outputs whole.
        threads: Threads for one batch. Runners start a worker for each core, so 1 is usual.
        **options: `ModelHandler`'s own, such as `max_batch_size` and `large_model`.
    """

    def __init__(
        self,
        model_uri: str | os.PathLike[str],
        *,
        outputs: Sequence[str] | None = None,
        per_record: bool = False,
        threads: int = 1,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._model_uri = os.fspath(model_uri)
        self._settings = outputs, per_record, threads

    def load_model(self) -> Scorer:
        if not FileSystems.get_scheme(self._model_uri):
            return Scorer(self._model_uri, *self._settings)  # External data is found by the path.
        with FileSystems.open(self._model_uri) as file:
            return Scorer(file.read(), *self._settings)

    def update_model_path(self, model_path: str | None = None) -> None:
        self._model_uri = model_path or self._model_uri

    def run_inference(
        self, batch: Sequence[Any], model: Scorer, inference_args: dict[str, Any] | None = None
    ) -> list[Any]:
        records = [element[1] if _is_keyed(element) else element for element in batch]
        results: list[Any] = []
        for element, record, row in zip(batch, records, _rows(model, records), strict=True):
            if isinstance(row, Refusal):
                results.append(BadRecord(element, row.reason))
            else:
                prediction = PredictionResult(record, row, self._model_uri)
                results.append((element[0], prediction) if _is_keyed(element) else prediction)
        return results

    def get_postprocess_fns(self) -> list[Callable[[Any], Any]]:
        # An error from `run_inference` would send the whole batch to the dead-letter output.
        return [_raise_if_bad]

    def get_num_bytes(self, batch: Sequence[Any]) -> int:
        return sum(len(element[1] if _is_keyed(element) else element) for element in batch)

    def get_metrics_namespace(self) -> str:
        return "BeamML_Ortops"


def _rows(scorer: Scorer, records: Sequence[bytes | str]) -> Iterator[dict[str, Any] | Refusal]:
    for result in scorer.score_all(records):
        if isinstance(result, Refusal):
            yield result
        else:
            rows = zip(*result.values(), strict=True)
            yield from (dict(zip(result, row, strict=True)) for row in rows)


def to_json(inference: Mapping[str, Any]) -> str:
    """A prediction's `inference` as the line that `ortops run` writes, without the line ending."""
    rows = {
        name: np.array([value], object if isinstance(value, bytes) else None)
        for name, value in inference.items()
    }
    return json_lines(rows)[:-1].decode()

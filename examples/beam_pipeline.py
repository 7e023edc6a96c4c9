"""Scores sharded TFRecords with Apache Beam, and sets bad records aside.

    python examples/beam_pipeline.py model.onnx 'clicks-*.tfrecord' out/

Further arguments are Beam's, such as `--runner`. It writes `predictions-*.jsonl` and `bad-*.jsonl`.
"""

import argparse
import base64
import json
from typing import Any

import apache_beam as beam
from apache_beam.io.filesystems import FileSystems
from apache_beam.ml.inference.base import RunInference
from apache_beam.options.pipeline_options import PipelineOptions

from ortops.beam import BadRecord, OrtopsModelHandler, to_json


def describe_failure(failure: tuple[BadRecord, Any]) -> str:
    bad, _exception = failure
    return json.dumps({"record": base64.b64encode(bad.element).decode(), "reason": bad.reason})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("model")
    parser.add_argument("pattern", help="the TFRecord files")
    parser.add_argument("folder", help="where the results go")
    arguments, beam_arguments = parser.parse_known_args()

    def write(name: str) -> beam.PTransform:
        return beam.io.WriteToText(FileSystems.join(arguments.folder, name), ".jsonl")

    handler = OrtopsModelHandler(arguments.model, min_batch_size=64, max_batch_size=1024)
    with beam.Pipeline(options=PipelineOptions(beam_arguments)) as pipeline:
        predictions, dead_letters = (
            pipeline
            | beam.io.ReadFromTFRecord(arguments.pattern)
            | RunInference(handler).with_exception_handling()
        )
        lines = predictions | beam.Map(lambda prediction: to_json(prediction.inference))
        lines | "Write predictions" >> write("predictions")
        failures = dead_letters.failed_postprocessing[0] | beam.Map(describe_failure)
        failures | "Write bad records" >> write("bad")
        # A batch fails whole only if the fault is the model's, and then the job should fail too.
        dead_letters.failed_inferences | beam.Map(fail)


def fail(failure: tuple[Any, Any]) -> None:
    _batch, (_type, message, _traceback) = failure
    raise RuntimeError(message)


if __name__ == "__main__":
    main()

"""The native cases under AddressSanitizer with UndefinedBehaviorSanitizer, and ThreadSanitizer."""

import os
import platform
import subprocess

import pytest

from tests.hardening.programs import FAMILIES, ROOT, run_program

COUNT = os.environ.get("ORTOPS_SANITIZED_CASES", "10")


def library_file(name):
    command = ["clang++-19", f"-print-file-name={name}"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def run_sanitized(kind, names, preloaded, **variables):
    files = (library_file(name.format(platform.machine())) for name in preloaded)
    library = ROOT / "build" / kind / "libortops.so"
    run_program("sanitized", kind, library, COUNT, *names, LD_PRELOAD=" ".join(files), **variables)


@pytest.mark.parametrize("family", FAMILIES)
def test_addresses_and_undefined_behaviour(family):
    # With the C++ runtime first, `new` throws past the cap on size, where the sanitizer's aborts.
    preloaded = ["libstdc++.so.6", "libclang_rt.asan-{}.so"]
    capped = "verify_asan_link_order=0:allocator_may_return_null=1:max_allocation_size_mb=200"
    run_sanitized(
        "address",
        FAMILIES[family],
        preloaded,
        ASAN_OPTIONS=f"{capped}:detect_leaks=0:malloc_context_size=0:quarantine_size_mb=16",
        UBSAN_OPTIONS="print_stacktrace=1",
    )


def test_races(tmp_path):
    # The runtime and NumPy are not instrumented, so their own locks and order cannot be seen.
    foreign = tmp_path / "suppressions"
    foreign.write_text("called_from_lib:onnxruntime_pybind11\ncalled_from_lib:_multiarray_umath\n")
    run_sanitized(
        "thread",
        [name for names in FAMILIES.values() for name in names],
        ["libclang_rt.tsan-{}.so", "libstdc++.so.6"],
        TSAN_OPTIONS=f"halt_on_error=1:report_mutex_bugs=0:suppressions={foreign}",
    )

import os
import sys
import threading
from typing import Any

_registering = threading.Lock()


def get_library_path() -> str:
    """The shared library to give to `SessionOptions.register_custom_ops_library`."""
    # An editable install keeps the library and the sources in different folders.
    for folder in sys.modules["ortops"].__path__:
        if os.path.exists(path := os.path.join(folder, "libortops.so")):
            return path
    raise FileNotFoundError("libortops.so is not built; install ortops with pip")


def register_once(options: Any, library: str) -> None:
    """Options keep a handle for each registration, and may serve many sessions, even at once."""
    marker = f"ai.ortops.loaded.{os.path.basename(library)}"
    with _registering:
        try:
            options.get_session_config_entry(marker)
        except RuntimeError:
            options.register_custom_ops_library(library)
            options.add_session_config_entry(marker, "1")

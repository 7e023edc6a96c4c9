import os
import sys


def get_library_path() -> str:
    """The shared library to give to `SessionOptions.register_custom_ops_library`."""
    # An editable install keeps the library and the sources in different folders.
    for folder in sys.modules["ortops"].__path__:
        if os.path.exists(path := os.path.join(folder, "libortops.so")):
            return path
    raise FileNotFoundError("libortops.so is not built; install ortops with pip")

import sys
from pathlib import Path


def get_library_path() -> str:
    """The shared library to give to `SessionOptions.register_custom_ops_library`."""
    # An editable install keeps the library and the sources in different folders.
    for folder in sys.modules["ortops"].__path__:
        if (path := Path(folder, "libortops.so")).exists():
            return str(path)
    raise FileNotFoundError("libortops.so is not built; install ortops with pip")

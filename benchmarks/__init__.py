"""Times ortops beside its fastest peers. Each module lists its comparisons as `Group` values."""

import os

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

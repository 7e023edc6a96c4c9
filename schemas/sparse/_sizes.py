from .. import Dim, Info


def stated_size(scalar: Info) -> Dim:
    """The size that a one-element input holds, if it is known and valid."""
    size = scalar.value[0] if scalar.value and len(scalar.value) == 1 else None
    return None if isinstance(size, int) and size < 0 else size

from ortops.python_ops import Array, require
from ortops.schemas.indexing._limits import INDEXED_ELEMENTS


def check_indexable(name: str, array: Array) -> None:
    most = INDEXED_ELEMENTS.value
    require(array.size <= most, f"{name} may have at most {most} elements, got {array.size}")

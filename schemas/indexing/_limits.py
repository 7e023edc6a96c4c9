from .. import Limit

INDEXED_ELEMENTS = Limit(
    "max_indexed_elements", 2**31 - 1, "Elements of an input whose positions are returned."
)

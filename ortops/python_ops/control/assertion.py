from ortops.python_ops import Array, implements, require
from ortops.schemas.control.assertion import ASSERT


@implements(ASSERT)
def assert_all(condition: Array, *, message: str) -> bool:
    require(condition.all(), message)
    return True

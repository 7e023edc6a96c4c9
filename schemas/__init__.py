"""The one declaration of each op, and the types that declarations are written in.

The C++ build imports this package alone, without NumPy or onnx, so it uses relative imports, and
the declarations and `cpp_glue` import nothing outside the standard library.
"""

from .declaration import (
    DOMAIN,
    FLOATS,
    INDICES,
    INTEGERS,
    NUMBERS,
    OPSET,
    TENSOR_TYPES,
    Attr,
    Attrs,
    Input,
    Limit,
    Op,
    OpError,
    Output,
)
from .registry import all_ops, builtin_ops, family_of, register
from .shapes import Call, Dim, Info, Shape, add, multiply

__all__ = [
    "DOMAIN",
    "FLOATS",
    "INDICES",
    "INTEGERS",
    "NUMBERS",
    "OPSET",
    "TENSOR_TYPES",
    "Attr",
    "Attrs",
    "Call",
    "Dim",
    "Info",
    "Input",
    "Limit",
    "Op",
    "OpError",
    "Output",
    "Shape",
    "add",
    "all_ops",
    "builtin_ops",
    "family_of",
    "multiply",
    "register",
]

"""The types that an op is declared in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from .shapes import Call, Shape

DOMAIN = "ai.ortops"
OPSET = 1

#: Element types by name, with their codes in ONNX's TensorProto.
TYPE_CODES = {
    "float32": 1,
    "uint8": 2,
    "int8": 3,
    "uint16": 4,
    "int16": 5,
    "int32": 6,
    "int64": 7,
    "string": 8,
    "bool": 9,
    "float16": 10,
    "float64": 11,
    "uint32": 12,
    "uint64": 13,
    "bfloat16": 16,
}
TYPE_NAMES = {code: name for name, code in TYPE_CODES.items()}

INDICES = ("int32", "int64")
INTEGERS = ("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
FLOATS = ("float16", "float32", "float64")
NUMBERS = (*INTEGERS, *FLOATS, "bfloat16")
TENSOR_TYPES = (*NUMBERS, "bool", "string")

#: Attribute values as Python sees them. `string` is `str`; `bytes` and the items of `strings` are
#: `bytes`; types are names; a shape is a tuple with -1 for an unknown size; lists are tuples.
Attrs: TypeAlias = Mapping[str, Any]
AttrKind: TypeAlias = Literal[
    "int",
    "float",
    "bool",
    "string",
    "bytes",
    "type",
    "ints",
    "floats",
    "strings",
    "types",
    "shapes",
]


class OpError(ValueError):
    """An op refuses its arguments. The op's name is added to the message further up."""


@dataclass(frozen=True)
class Input:
    name: str
    #: An element type, or a key of `Op.types`.
    type: str
    doc: str
    #: The ranks allowed; None allows any.
    rank: int | tuple[int, ...] | None = None
    #: Any number of tensors, whose types may differ. Only the last input can be variadic.
    variadic: bool = False
    #: Byte strings that may also come packed, which makes this input two in the ONNX node.
    binary: bool = False
    #: An int64 handle that TensorFlow types as a resource.
    resource: bool = False

    @property
    def ranks(self) -> tuple[int, ...]:
        return (self.rank,) if isinstance(self.rank, int) else self.rank or ()


@dataclass(frozen=True)
class Output:
    name: str
    #: An element type, or a key of `Op.types` that an input or a `type` attribute settles.
    type: str
    doc: str
    #: Any number of tensors, typed by `Op.variadic_types`. Only the last output can be variadic.
    variadic: bool = False
    resource: bool = False


@dataclass(frozen=True)
class Attr:
    name: str
    kind: AttrKind
    doc: str
    #: None makes the attribute required.
    default: Any = None
    #: The values allowed, for each item of a list. Empty allows any.
    allowed: tuple[Any, ...] = ()
    #: The least value of an `int`, or of each item of `ints`.
    minimum: int | None = None


@dataclass(frozen=True)
class Limit:
    """A size past which input is refused. `max_x` is `kMaxX` in `generated/max_x.h` for C++."""

    name: str
    value: int
    doc: str


OUTPUT_BYTES = Limit(
    "max_output_bytes", 2**33, "Bytes in one output tensor; a string counts as 32."
)
RANK = Limit("max_rank", 16, "Dimensions of one tensor.")
SHARED_LIMITS = (OUTPUT_BYTES, RANK)

_PACKED_SHAPE = Attr(
    "packed_shape",
    "ints",
    "The shape of the strings when they come packed. One size may be -1.",
    default=(-1,),
    minimum=-1,
)
_OFFSETS_DOC = "Where each packed string starts, then the byte count. Empty for a string tensor."
_AFTER_DOC = "Tensors that are not read. The node runs after the nodes that produce them."


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    #: Markdown. The first paragraph is the summary.
    doc: str
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    #: The shape of every output tensor. Ranks are already checked; the rule may raise OpError.
    shapes: Callable[[Call], Sequence[Shape]]
    #: The element types that each type variable may take.
    types: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    attrs: tuple[Attr, ...] = ()
    #: The element type of each tensor in a variadic output.
    variadic_types: Callable[[Call], Sequence[str]] | None = None
    #: What the results equal, such as "TensorFlow 2.22". None for an op that is defined here.
    equals: str | None = None
    #: TensorFlow nodes of this name convert one to one, unless a converter rule says otherwise.
    tensorflow: bool = True
    #: Calls depend on each other or on chance: they keep their order, and never merge or fold.
    stateful: bool = False
    limits: tuple[Limit, ...] = ()

    def __post_init__(self) -> None:
        for arguments in (self.node_inputs, self.outputs):
            if any(argument.variadic for argument in arguments[:-1]):
                raise ValueError(f"{self.name}: only the last input or output can be variadic")
            for argument in arguments:
                if argument.type not in TYPE_CODES and argument.type not in self.node_types:
                    raise ValueError(f"{self.name}: {argument.name} has no type {argument.type}")
        if any(o.variadic for o in self.outputs) != (self.variadic_types is not None):
            raise ValueError(f"{self.name}: variadic_types goes with a variadic output")
        if any(argument.binary for argument in self.inputs[1:]):
            raise ValueError(f"{self.name}: only the first input can be binary")

    @property
    def binary(self) -> bool:
        return bool(self.inputs) and self.inputs[0].binary

    @property
    def node_inputs(self) -> tuple[Input, ...]:
        """The inputs of the ONNX node: the declared ones, and those for packing and for order."""
        inputs = self.inputs
        if self.binary:
            data = Input(inputs[0].name, "Bytes", inputs[0].doc)
            inputs = (data, Input("offsets", "int64", _OFFSETS_DOC, rank=1), *inputs[1:])
        if self.stateful:
            inputs = (*inputs, Input("after", "After", _AFTER_DOC, variadic=True))
        return inputs

    @property
    def node_attrs(self) -> tuple[Attr, ...]:
        return (*self.attrs, _PACKED_SHAPE) if self.binary else self.attrs

    @property
    def node_types(self) -> Mapping[str, tuple[str, ...]]:
        return {
            **self.types,
            **({"Bytes": ("string", "uint8")} if self.binary else {}),
            **({"After": TENSOR_TYPES} if self.stateful else {}),
        }

    def allowed_types(self, argument: Input | Output) -> tuple[str, ...]:
        return self.node_types.get(argument.type, (argument.type,))

    def allowed_values(self, attr: Attr) -> tuple[Any, ...]:
        """A `type` attribute that is named after a type variable settles it."""
        return self.types.get(attr.name, attr.allowed) if attr.kind == "type" else attr.allowed

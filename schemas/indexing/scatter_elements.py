from dataclasses import replace

from .. import INDICES, NUMBERS, Attr, Input, Op, Output

SCATTER_ELEMENTS = Op(
    name="ScatterElements",
    doc="""Copies a tensor and overwrites elements at given positions along one axis.

    For each position `p` of `indices`, in row-major order, `updates[p]` is written at `p` with its
    `axis` coordinate replaced by `indices[p]`. Of several writes to one element the last wins.

    The inputs have equal rank; a scalar counts as shape `[1]`. Unlike in standard ONNX, `updates`
    may be larger than `indices`, and the excess is ignored. Empty `updates` give a plain copy.
    """,
    inputs=(
        Input("data", "T", "The tensor to copy."),
        Input(
            "indices",
            "indexT",
            "Positions along `axis`; negative ones count from the end, and one out of range is an "
            "error. On the other axes, no larger than `data`.",
        ),
        Input("updates", "T", "The values. On every axis, no smaller than `indices`."),
    ),
    outputs=(Output("y", "T", "The result, in the shape of `data`."),),
    types={"T": NUMBERS, "indexT": INDICES},
    attrs=(Attr("axis", "int", "The axis. A negative one counts from the end.", default=0),),
    shapes=lambda call: [call["data"].shape],
    equals="those of ONNX Runtime's standard ScatterElements, on the input that it accepts",
)

SCATTER_ELEMENTS_V2 = replace(
    SCATTER_ELEMENTS,
    name="ScatterElementsV2",
    doc="""ScatterElements that can also add, multiply, or keep the greater or lesser value.

    Updates are applied one at a time in row-major order, starting from the value in `data`. Each
    result is rounded to `T`, and integers wrap. `max` and `min` give NaN if either value is NaN.
    """,
    attrs=(
        *SCATTER_ELEMENTS.attrs,
        Attr(
            "reduction",
            "string",
            "How an update meets the present value. `none` and `None` overwrite it.",
            default="None",
            allowed=("None", "none", "add", "mul", "max", "min"),
        ),
    ),
    equals=f"{SCATTER_ELEMENTS.equals}, NaN in `max` and `min` aside",
)

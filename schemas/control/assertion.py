from .. import Attr, Input, Op, Output

ASSERT = Op(
    name="Assert",
    doc="""Fails the run with a message unless every element of `condition` is true.

    ONNX has no assertions, so without this op a converted model would score input that TensorFlow
    refuses.
    """,
    inputs=(Input("condition", "bool", "What must hold."),),
    outputs=(Output("passed", "bool", "True, for nodes that must run after the check."),),
    attrs=(Attr("message", "string", "What the error says.", default="assertion failed"),),
    shapes=lambda call: [()],
    equals="TensorFlow 2.22",
    tensorflow=False,
)

from .. import FLOATS, INTEGERS, Attr, Input, Limit, Op, Output

QUEUED_BATCHES = Limit(
    "max_queued_batches", 2**20, "Batches in one queue, whatever `queue_depth` says."
)
TIMEOUT = Limit("max_timeout_ms", 24 * 60 * 60 * 1000, "`timeout_ms`: one day.")

_TYPES = (*INTEGERS, *FLOATS)
_QUEUE_ID = Input("queue_id", "uint32", "One value: which queue of that name.", rank=(0, 1))
_QUEUE_NAME = Attr(
    "queue_name", "string", "If not empty, shares the queue in the process.", default=""
)

BATCH_ENQUEUE = Op(
    name="BatchEnqueue",
    doc="""Splits a tensor into batches and appends them to a queue.

    The last batch is padded to `batch_size` rows; no rows carry over to the next call. If the
    batches do not all fit, that is an error and none is added.

    A queue is first in, first out, and is identified by `queue_name` and `queue_id`. Without a
    name it belongs to the session. With one, it is shared by all sessions of the process on one
    backend, and is freed with the last session that has a node with that name.

    Every node of a model runs in every run, so put a producer and a consumer that run at different
    times in two models, or in the branches of an If.

    Ascend publishes the interface of the queue ops but not their kernels, so its results may
    differ.
    """,
    inputs=(Input("x", "T", "Rows along the first axis. There may be none."), _QUEUE_ID),
    outputs=(Output("enqueue_count", "int32", "A scalar: the batches now in the queue."),),
    types={"T": _TYPES},
    attrs=(
        Attr("batch_size", "int", "The rows of one batch.", default=8, minimum=1),
        _QUEUE_NAME,
        Attr(
            "queue_depth",
            "int",
            "The capacity in batches. The first call that succeeds fixes it.",
            default=100,
            minimum=1,
        ),
        Attr(
            "pad_mode",
            "string",
            "Pad with copies of the last row, or with zeros.",
            default="REPLICATE",
            allowed=("REPLICATE", "ZERO"),
        ),
        Attr("timeout_ms", "int", "How long to wait for room. Not in Ascend.", 0, minimum=0),
    ),
    shapes=lambda call: [()],
    stateful=True,
    limits=(QUEUED_BATCHES, TIMEOUT),
)

DEQUEUE = Op(
    name="Dequeue",
    doc="""Removes the oldest batch from a queue that BatchEnqueue fills.

    An empty or unknown queue is an error. So is a batch of another type or shape, which then stays
    in the queue.
    """,
    inputs=(_QUEUE_ID,),
    outputs=(Output("data", "output_type", "The batch."),),
    types={"output_type": _TYPES},
    attrs=(
        Attr("output_type", "type", "The batch's type.", default="uint8"),
        Attr("output_shape", "ints", "Its shape, rows included. -1 matches any size.", minimum=-1),
        _QUEUE_NAME,
        Attr("timeout_ms", "int", "How long to wait for a batch. Not in Ascend.", 0, minimum=0),
    ),
    shapes=lambda call: [tuple(None if n == -1 else n for n in call.attrs["output_shape"])],
    stateful=True,
    limits=(TIMEOUT,),
)

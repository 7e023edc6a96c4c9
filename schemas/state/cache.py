from .. import Attr, Input, Limit, Op, Output

CACHE_SLOTS = Limit("max_cache_slots", 2**30, "The capacity of a cache.")

_IDS = ("int32", "int64", "uint32", "uint64")
_CACHE = Input("cache", "int64", "A handle from LruCache.", rank=0, resource=True)

LRU_CACHE = Op(
    name="LruCache",
    doc="""Opens a map from ids to slots that evicts the least recently used id.

    The cache holds no embeddings: CacheAdd says which rows to move. Its capacity is `cache_size`
    if `load_factor` is 1, and otherwise `max(1, floor(cache_size * load_factor))` in float32. The
    slots are numbered from 0. The cache is made empty when the model loads, and takes 29 bytes a
    slot.

    | `shared_name` | `container` | The cache belongs to |
    | --- | --- | --- |
    | empty | any | this node |
    | a name | empty | the session: all its nodes with that name, so also two with the default |
    | a name | a name | the process: all sessions on one backend with both names |

    It is freed with the last session that has such a node. Opening it again with another size,
    load factor or type is an error. Calls from many threads take turns, and a call that fails
    leaves the cache as it was.

    Ascend publishes the interface of the cache ops but not their kernels, so its results may
    differ.
    """,
    inputs=(),
    outputs=(Output("cache", "int64", "A scalar handle, checked at each use.", resource=True),),
    attrs=(
        Attr("cache_size", "int", "The number of slots, before `load_factor`.", minimum=1),
        Attr("load_factor", "float", "The part that is used: above 0, at most 1.", default=1.0),
        Attr("container", "string", "If not empty, shares the cache in the process.", default=""),
        Attr("shared_name", "string", "The cache's name.", default="LruCache"),
        Attr("dtype", "type", "The type of the ids.", allowed=_IDS),
    ),
    shapes=lambda call: [()],
    stateful=True,
    limits=(CACHE_SLOTS,),
)

CACHE_ADD = Op(
    name="CacheAdd",
    doc="""Makes ids resident in a cache, and says which rows to swap in and out.

    The ids are taken from first to last, and each becomes the most recently used. One that is
    absent takes the lowest unused slot, or else the slot of the least recently used id.

    An id can leave early in a call and return later in it, so write back all rows that leave
    before loading those that enter. More distinct ids than the capacity is an error that changes
    nothing. After any other call, all of `ids` are resident.
    """,
    inputs=(_CACHE, Input("ids", "T", "Ids of the cache's type. They may repeat.", rank=1)),
    outputs=(
        Output("swap_in_id", "T", "The ids that entered, in order."),
        Output("swap_in_idx", "T", "Their slots."),
        Output("swap_out_id", "T", "The ids that left, in order."),
        Output("swap_out_idx", "T", "The slots they had."),
    ),
    types={"T": _IDS},
    shapes=lambda call: [(None,)] * 4,
    stateful=True,
)

CACHE_REMOTE_INDEX_TO_LOCAL = Op(
    name="CacheRemoteIndexToLocal",
    doc="""Looks up the slots of resident ids.

    An id that is not resident is an error. The lookup does not count as a use.
    """,
    inputs=(_CACHE, Input("ids", "T", "Ids of the cache's type.")),
    outputs=(Output("local_idx", "T", "The slot of each id, in the shape of `ids`."),),
    types={"T": _IDS},
    shapes=lambda call: [call["ids"].shape],
    stateful=True,
)

CACHE_ALL_INDEX_TO_LOCAL = Op(
    name="CacheAllIndexToLocal",
    doc="""Lists the resident ids in slot order, as a final write-back needs them.

    The cache does not change.
    """,
    inputs=(_CACHE,),
    outputs=(Output("local_idx", "dtype", "A vector whose element `k` is the id in slot `k`."),),
    types={"dtype": _IDS},
    attrs=(Attr("dtype", "type", "The type of the cache's ids."),),
    shapes=lambda call: [(None,)],
    stateful=True,
)

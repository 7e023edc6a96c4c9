import ctypes
import gc
import sys


class MallocInfo(ctypes.Structure):
    _fields_ = [(f"field{i}", ctypes.c_size_t) for i in range(10)]


def allocated_bytes():
    """What malloc has handed out, from its heaps and by mmap, and Python's small objects."""
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    sys._clear_type_cache()  # It keeps thousands of attribute names alive.
    gc.collect()
    info = mallinfo()
    return info.field4 + info.field7 + 16 * sys.getallocatedblocks()

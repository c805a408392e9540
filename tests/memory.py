import gc
import sys
import tracemalloc


def traced_bytes():
    """Without garbage, or the names that Python's attribute cache keeps: how many depends on their addresses."""
    gc.collect()
    sys._clear_type_cache()
    return tracemalloc.get_traced_memory()[0]

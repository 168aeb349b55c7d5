"""PyOpenCL's mistakes. The argument names one."""

import contextlib
import sys

import pyopencl as cl
import pyopencl.tools

SOURCE = """
kernel void past(global int *out) {
    out[250] = 1; // pooled
}
kernel void beyond(global int *out) {
    out[250] = 1; // shared
}
"""
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
buffer = pyopencl.tools.MemoryPool(pyopencl.tools.ImmediateAllocator(queue))(1000)
if sys.argv[1] == "pooled":
    cl.Program(queue.context, SOURCE).build().past(queue, (1,), None, buffer).wait()
if sys.argv[1] == "shared":
    pool = pyopencl.tools.SVMPool(pyopencl.tools.SVMAllocator(queue.context, queue=queue))
    shared = pool(1000)
    cl.Program(queue.context, SOURCE).build().beyond(queue, (1,), None, shared).wait()
with contextlib.suppress(cl.Error):
    cl.enqueue_copy(queue, buffer, bytes(2000 if sys.argv[1] == "copy" else 4))  # copy

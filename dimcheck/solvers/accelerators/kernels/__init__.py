"""The search kernels, in the language that `runtime.words` describes.

Throughout, `m` is the task's memory, and a name such as `mask` or `frame` is an offset into it.
Memory above `top` is free, so returning from a call frees what the call took.
"""

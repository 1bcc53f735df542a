"""The settings that every compiled function shares."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile once, cache on disk, and release the GIL so that a worker's heartbeat goes on.

    A kernel allocates nothing. That lets it run without reference counting, which would otherwise cost as
    much as the arithmetic on small tables. The cache notices edits to the kernel's own file alone.
    """
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function))


def inlined(function: Function) -> Function:
    """A step of a kernel, compiled into its caller's loop so that the loop can be vectorised."""
    return cast(Function, njit(forceinline=True, error_model="numpy", _nrt=False, no_cpython_wrapper=True)(function))

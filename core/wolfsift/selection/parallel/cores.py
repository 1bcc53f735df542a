"""How many cores a caller asked for, and holding each process to one."""

import multiprocessing
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from numbers import Integral

from threadpoolctl import ThreadpoolController

from wolfsift.spec.models import AutoModel, Knn
from wolfsift.spec.selection import Spec
from wolfsift_contract.errors import InvalidInput

_lock, _holders, _blas_limit = threading.Lock(), list[None](), ExitStack()


def check_n_jobs(n_jobs: object) -> None:
    if n_jobs is not None and (isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InvalidInput(f"n_jobs: give a number of cores, -1 for all, or -2 for all but one. It is {n_jobs!r}.")


def is_serial(n_jobs: int | None) -> bool:
    """Whether that is known without importing joblib, which takes as long as a small job."""
    if n_jobs == 1 or multiprocessing.current_process().daemon:
        return True
    return count_cores(n_jobs)[0] == 1 if "joblib" in sys.modules else n_jobs is None


def count_cores(n_jobs: int | None) -> tuple[int, bool]:
    """As scikit-learn counts them, and whether they are all that this process may use."""
    from joblib.parallel import cpu_count, get_active_backend

    backend, configured = get_active_backend()
    wanted, available = int(n_jobs or configured or 1), cpu_count()
    if backend.nesting_level:  # In a worker of GridSearchCV or the like, which has shared the cores out already.
        return max(1, wanted), False
    cores = wanted if wanted > 0 else max(1, available + 1 + wanted)
    return cores, cores == available


@contextmanager
def one_thread(specs: Iterable[Spec]) -> Iterator[None]:
    """As in a worker, since a matrix product's rounding depends on how it is divided."""
    # A limit holds only for the libraries that are loaded.
    import scipy.linalg  # noqa: F401

    models = (model for spec in specs for model in (spec.searched_model, spec.delivered_model))
    if not all(isinstance(model, AutoModel | Knn) for model in models):
        import sklearn  # noqa: F401

    pools = ThreadpoolController()
    # OpenMP's limit is each thread's own. That of BLAS is the process's, so the last job to end lifts it.
    with _lock:
        _blas_limit.enter_context(pools.select(user_api="blas").limit(limits=1))
        _holders.append(None)
    try:
        with pools.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _lock:
            _holders.pop()
            if not _holders:
                _blas_limit.close()

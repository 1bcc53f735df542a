"""A small file system that can really be filled, and that no other program sees."""

import errno
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

INSIDE = "SOAK_HAS_PRIVATE_MOUNTS"


def enter_private_mounts() -> None:
    """Start this command again in a mount namespace of its own, so that its mounts end with it."""
    if INSIDE not in os.environ:
        as_user = ["--user", "--map-current-user", "--keep-caps"] if os.getuid() else []
        os.execvpe("unshare", ["unshare", *as_user, "--mount", *sys.orig_argv], os.environ | {INSIDE: "1"})


@contextmanager
def mounted(size: int) -> Iterator[Path]:
    with TemporaryDirectory(prefix="wolfsift-disk-") as folder:
        subprocess.run(["mount", "--types", "tmpfs", "--options", f"size={size},mode=755", "soak", folder], check=True)
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk: Path) -> Iterator[None]:
    path, block = disk / "filler", bytes(2**20)
    try:
        with path.open("wb", buffering=0) as filler:
            try:
                while True:
                    filler.write(block)
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
        yield
    finally:
        path.unlink()

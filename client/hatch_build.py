"""Carries `wolfsift_contract` into the client's archives."""

from pathlib import Path
from runpy import run_path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

HERE, PACKAGE = Path(__file__).resolve().parent, "wolfsift_contract"
# An unpacked sdist has it beside this file.
CONTRACT = HERE / PACKAGE if (HERE / PACKAGE).is_dir() else HERE.parent / "contract" / PACKAGE


def release() -> str:
    return run_path(str(CONTRACT / "__init__.py"))["__version__"]


class CarryContract(BuildHookInterface):
    def initialize(self, version: str, build_data: dict) -> None:
        build_data["force_include"][str(CONTRACT)] = PACKAGE

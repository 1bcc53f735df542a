"""What the child does with an .h5ad file, following AnnData's on-disk format from version 0.7 on.

AnnData's own reader loads every layer and graph before a limit could be checked, and follows links to other files.
"""

import io
from typing import Any

import h5py
import numpy as np

from wolfsift.data.names import choose_sheet
from wolfsift.data.reading.confined import BYTES_PER_CELL, SPARE_BYTES, Decoded, cap_memory
from wolfsift.refusals import Guard
from wolfsift.text import listed, quoted
from wolfsift_contract.errors import InvalidInput


def decode_h5ad(raw: bytes, limits: Guard, sheet: int | str | None) -> Decoded:
    """A column is described by the names of its arrays. Text is in the description itself."""
    cap_memory(SPARE_BYTES)
    file = h5py.File(io.BytesIO(raw))
    if not all(name in file and isinstance(_member(file, name), h5py.Group) for name in ("obs", "var")):
        raise InvalidInput("The file is HDF5, but not an .h5ad file of AnnData 0.7 or later. Save it with write_h5ad.")
    title, path = _choose_matrix(file, sheet)
    matrix, obs = _member(file, path), _member(file, "obs")
    var = _member(file, "raw/var" if path == "raw/X" else "var")
    about: dict[str, Any] = {"title": title}
    if isinstance(matrix, h5py.Group):
        about |= {"format": _text(matrix.attrs["encoding-type"])[:3], "shape": matrix.attrs["shape"].tolist()}
        datasets = {name: _member(matrix, name) for name in ("data", "indices", "indptr")}
        limits.check_shape(about["shape"][0], about["shape"][1], datasets["data"].size)
    else:
        datasets = {"X": matrix}
        limits.check_shape(*matrix.shape)
    names = [_text(name) for name in obs.attrs["column-order"]]
    columns = [_column(obs, name) for name in names] + [
        _column(each, _text(each.attrs["_index"])) for each in (obs, var)
    ]

    described = [dataset for column in columns for dataset in column.values()]
    cells, size = sum(each.size for each in described), sum(each.nbytes for each in (*described, *datasets.values()))
    limits.check("max_cells", cells, "The file's annotations have {} cells")
    limits.check_unpacked(size, len(raw))
    cap_memory(2 * size + 2 * BYTES_PER_CELL * cells + 4 * len(raw))
    arrays = {name: _numbers(dataset) for name, dataset in datasets.items()}
    *read, about["obs_names"], about["var_names"] = (_read_column(column, arrays) for column in columns)
    return Decoded(about | {"obs": dict(zip(names, read, strict=True))}, arrays)


def _choose_matrix(file: Any, sheet: int | str | None) -> tuple[str, str]:
    layers = sorted(_member(file, "layers")) if "layers" in file else []
    paths = {"X": "X"} | {name: f"layers/{name}" for name in layers}
    if "raw" in file and isinstance(_member(file, "raw"), h5py.Group):
        paths["raw"] = "raw/X"
    titles = list(paths)
    title = titles[choose_sheet(titles, sheet or 0)]
    if title == "X" and "X" not in file:
        raise InvalidInput(f"The file has no X. Name one of {listed(titles[1:])} in read.sheet.")
    return title, paths[title]


def _member(group: Any, path: str) -> Any:
    """HDF5 lets a member stand for the content of another file, which would be one of this machine's."""
    for name in path.split("/"):
        member = None if isinstance(group.get(name, getlink=True), (h5py.ExternalLink, h5py.SoftLink)) else group[name]
        if member is None or (isinstance(member, h5py.Dataset) and (member.external or member.is_virtual)):
            raise InvalidInput(f"The file keeps {quoted(path)} elsewhere, by a link. Save it again, whole.")
        group = member
    return group


def _column(frame: Any, name: str) -> dict[str, Any]:
    member = _member(frame, name)
    if isinstance(member, h5py.Dataset):
        if "categories" in member.attrs:  # As version 0.7 wrote them.
            return {"codes": member, "values": _member(frame, f"__categories/{name}")}
        return {"values": member}
    if "codes" in member:
        categories = _member(member, "categories")
        values = categories if isinstance(categories, h5py.Dataset) else _member(categories, "values")
        return {"codes": _member(member, "codes"), "values": values}
    return {"values": _member(member, "values"), "mask": _member(member, "mask")}


def _read_column(datasets: dict[str, Any], arrays: dict[str, Any]) -> dict[str, Any]:
    column: dict[str, Any] = {}
    for role, dataset in datasets.items():
        if role == "values" and h5py.check_string_dtype(dataset.dtype):
            column["texts"] = dataset.asstr("utf-8", "replace")[()].tolist()
        else:
            column["array" if role == "values" else role] = name = str(len(arrays))
            arrays[name] = _numbers(dataset)
    return column


def _numbers(dataset: Any) -> Any:
    if dataset.dtype.kind not in "biuf":
        raise ValueError(f"{dataset.name} does not hold real numbers")
    return np.asarray(dataset[()], dataset.dtype.newbyteorder("="))


def _text(attribute: Any) -> str:
    return attribute.decode() if isinstance(attribute, bytes) else str(attribute)

"""What the child does with a workbook, a MATLAB file and a Parquet file."""

import base64
import io
import math
from typing import Any

from wolfsift.data.reading.confined import BYTES_PER_CELL, SPARE_BYTES, Decoded, cap_memory
from wolfsift.refusals import Guard


def decode_workbook(raw: bytes, limits: Guard) -> Decoded:
    import zipfile

    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    members = zipfile.ZipFile(io.BytesIO(raw)).infolist() if raw.startswith(b"PK") else []
    # A worksheet is loaded as a full rectangle, however few of its cells are filled.
    cap_memory(BYTES_PER_CELL * max(len(raw), sum(member.file_size for member in members)) // 4)
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets, cells = {}, 0
    for about in book.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            last_row, last_column = sheet.end or (0, 0)
            cells += last_row * last_column
            limits.check("max_cells", cells, "The workbook has at least {} cells")
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            sheets[about.name] = {"visible": about.visible == SheetVisibleEnum.Visible, "rows": rows}
    return Decoded(sheets, {})


def decode_mat(raw: bytes, limits: Guard) -> Decoded:
    """`about` has the shape of each sparse variable, whose arrays are under NAME/data and so on."""
    import numpy as np
    from scipy.io import loadmat, whosmat

    cap_memory(SPARE_BYTES)
    variables = [each for each in whosmat(io.BytesIO(raw)) if each[2] not in ("struct", "object", "function", "opaque")]
    cells = stored = 0
    for _, shape, kind in variables:
        if kind == "sparse":
            limits.check_shape(shape[0], shape[1], stored=0)
            # How many values it holds is not known until it is loaded.
            stored += min(abs(math.prod(shape)), limits.allowed("max_compression_ratio") * len(raw) // 12)
        else:
            cells += abs(math.prod(shape))
    limits.check("max_cells", cells, "The file's arrays have {} cells")
    cap_memory(BYTES_PER_CELL * cells + BYTES_PER_CELL // 2 * min(stored, limits.allowed("max_cells")) + 4 * len(raw))
    names = [name for name, _, _ in variables]
    loaded, arrays, shapes = loadmat(io.BytesIO(raw), variable_names=names), dict[str, Any](), {}
    for name in names:
        array = loaded[name]
        if hasattr(array, "nnz"):
            array, shapes[name] = array.tocsc(), array.shape
            arrays |= {f"{name}/{part}": getattr(array, part) for part in ("data", "indices", "indptr")}
        elif array.dtype == object:  # A cell array, which is how MATLAB holds text labels.
            texts = [str(cell.item()) if cell.size == 1 else "" for cell in array.flat]
            arrays[name] = np.array(texts, str).reshape(array.shape)
        elif not array.dtype.hasobject:
            arrays[name] = array
    return Decoded(shapes, arrays)


def decode_parquet(raw: bytes, limits: Guard) -> Decoded:
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    cap_memory(32 * len(raw))
    file = pq.ParquetFile(pa.BufferReader(raw), pre_buffer=False)
    about = file.metadata
    groups = [about.row_group(number) for number in range(about.num_row_groups)]
    rows = max(about.num_rows, sum(group.num_rows for group in groups))
    limits.check_shape(rows, about.num_columns)
    unpacked = sum(max(0, group.total_byte_size) for group in groups)
    limits.check_unpacked(unpacked, len(raw))
    for field in file.schema_arrow:
        if pa.types.is_nested(field.type):
            raise ValueError(f"the column {field.name!r} holds lists or records, which must be flattened first")
    cap_memory(BYTES_PER_CELL * rows * about.num_columns + 4 * unpacked + 32 * len(raw))
    table = file.read(use_threads=False)
    table.validate(full=True)
    # Only categories of text come back as such. Arrow keeps the types that it was given in the file's metadata.
    if given := (about.metadata or {}).get(b"ARROW:schema"):
        for place, field in enumerate(pa.ipc.read_schema(pa.py_buffer(base64.b64decode(given)))):
            if pa.types.is_dictionary(field.type):
                table = table.set_column(place, field.name, table.column(place).dictionary_encode())
    out = io.BytesIO()
    with pa.ipc.new_stream(out, table.schema) as stream:
        stream.write_table(table)
    return Decoded(None, {"stream": np.frombuffer(out.getbuffer(), np.uint8)})

"""Reads the rows of a Parquet file as JSON values."""

import io
import json
from collections.abc import Callable, Iterator
from typing import Any

from memcore.model.errors import InputError


def values(content: bytes, name: str, limit_size: Callable[[int, str], None]) -> Iterator[Any]:
    import pyarrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(io.BytesIO(content))
        limit_size(sum(file.metadata.row_group(i).total_byte_size for i in range(file.num_row_groups)), name)
        for batch in file.iter_batches(1000):
            # pandas writes a missing number as NaN.
            yield from json.loads(json.dumps(batch.to_pylist(), default=_text), parse_constant=lambda _: None)
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{name}: the Parquet file is damaged ({str(error)[:100]})") from None


def _text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)

"""Error messages for files that are not text."""

import re

WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
OLD_OFFICE = "application/x-ole-storage"
PARQUET = "application/vnd.apache.parquet"
ZIP = "application/zip"
UNKNOWN = "application/octet-stream"

AS_TEXT = "Save it as plain text."
UNPACK = "Unpack it, and use the files inside."
# The keys are patterns for the media type. The first that matches is used.
REFUSALS = {
    "pdf": f"this is a PDF. {AS_TEXT}",
    r"wordprocessingml|opendocument\.text": f"this is a Word or OpenDocument file. {AS_TEXT}",
    "presentation": f"this is a slide show. {AS_TEXT}",
    WORKBOOK: "this is an Excel workbook, where text is needed.",
    "spreadsheet": "this is an OpenDocument spreadsheet. Save it as .xlsx or CSV.",
    OLD_OFFICE: "this is an old Office file (.xls or .doc), or one with a password. Save it as .xlsx, CSV or text.",
    PARQUET: "this is a Parquet table, where text is needed.",
    "sqlite": "this is an SQLite database, where text is needed.",
    "^image/": "this is a picture, not text.",
    "^(audio|video)/": "this is a recording. Give its transcript or its subtitles.",
    "x-tar": f"this is a tar archive. {UNPACK}",
    f"{ZIP}|/gzip": f"this is an archive, where text is needed. {UNPACK}",
    r"bzip2|x-xz|7z|\.rar|zstd": f"this is compressed, but not with zip or gzip. {UNPACK}",
}


def refusal(media_type: str) -> str:
    known = (cause for pattern, cause in REFUSALS.items() if re.search(pattern, media_type))
    return next(known, "this is a binary file, not text.")

"""A file as text, whether it is plain, gzipped, zipped or a workbook."""

import csv
import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from pathlib import Path

from tempcast.core.errors import TempcastError

MOST_MB = 500  # unpacked

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_OLD_EXCEL, _ZIP, _GZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04", b"\x1f\x8b"
_LOOK_ALIKES = str.maketrans("º˚−–", "°°--")


def plain(text: str) -> str:
    """Without typographic forms, such as full-width brackets or the one-letter sign for °C."""
    return unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES))


def fold(text: str) -> str:
    """Lower case, without accents or typographic forms."""
    if text.isascii():
        return text.strip().lower()
    letters = unicodedata.normalize("NFKD", plain(text)).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).strip()


def read_texts(path: Path) -> dict[str, bytes]:
    """The UTF-8 text of each sheet of a workbook or member of a zip, by name, or that of the file itself."""
    _check_size(path.stat().st_size)
    data = path.read_bytes()
    try:
        if data.startswith(_GZIP):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_MB * 10**6 + 1)
            _check_size(len(data))
        if data.startswith(_ZIP):
            return _unzip(data)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise TempcastError(f"it is cut short or damaged ({error}). Copy or export it again.") from error
    return _sheets(data) if data.startswith(_OLD_EXCEL) else {"": _decode(data)}


def _check_size(size: int) -> None:
    if size > MOST_MB * 10**6:
        raise TempcastError(f"it is past the limit of {MOST_MB} MB for a table, unpacked. Split it, such as by year.")


def _unzip(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        _check_size(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if {"[Content_Types].xml", "mimetype"} & {*names}:
            return _sheets(data)
        tables = (name for name in names if re.fullmatch(r"(?!__MACOSX).*\.(csv|tsv|txt|dat)", name, re.IGNORECASE))
        return {name: _decode(archive.read(name)) for name in tables}


def _decode(data: bytes) -> bytes:
    if not data.isascii():  # most large files are ASCII, and copying them costs as much as parsing
        import charset_normalizer

        data = str(charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10).best() or "").encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def _sheets(data: bytes) -> dict[str, bytes]:
    import python_calamine

    texts = {}
    try:
        with python_calamine.load_workbook(io.BytesIO(data)) as workbook:
            for name in workbook.sheet_names:
                rows = workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                text = io.StringIO()
                csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_cell, row) for row in rows)
                texts[name] = text.getvalue().encode()
    except python_calamine.CalamineError as error:
        raise TempcastError(f"the workbook cannot be read ({error}). Save it again, or as CSV.") from error
    return texts


def _cell(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else " ".join(str(value).split())

"""A file as text, whether it is plain, gzipped, zipped or a workbook."""

import gzip
import io
import re
import unicodedata
import zipfile
import zlib
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

lazy import chardet

from tempcast.core.errors import TempcastError
from tempcast.sources.table import workbooks

MOST_MB = 500  # unpacked

_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "cp932", "gb18030")
_HEAD = 200  # bytes that tell a table's encoding. With more, its numbers would drown out its few words.
_OLD_EXCEL, _ZIP, _GZIP = b"\xd0\xcf\x11\xe0", b"PK\x03\x04", b"\x1f\x8b"
_OTHER_FORMATS = {
    rb'\s*(\[\s*)*\{\s*"|\s*\[\s*\[': "JSON",
    rb"(?i)\s*<(\?xml|!doctype|html)": "XML or a web page",
    rb"LOCATION,.*\nDESIGN CONDITIONS": "an EnergyPlus weather file (EPW), a made-up typical year",
    rb"%PDF-": "a PDF",
    rb"PAR1": "Parquet",
    rb"SQLite format 3": "an SQLite database, which can only be read from its own unpacked file",
    rb"7z\W|Rar!|BZh\d1AY": "an archive of another kind than zip or gzip",
}
# A character that an export has garbled is nearly always the degree sign.
_LOOK_ALIKES = str.maketrans("º˚\N{REPLACEMENT CHARACTER}−–", "°°°--")


def plain(text: str) -> str:
    """Without typographic forms, such as full-width brackets or the one-letter sign for °C."""
    return unicodedata.normalize("NFKC", text.translate(_LOOK_ALIKES))


def fold(text: str) -> str:
    """Lower case, without accents or typographic forms."""
    if text.isascii():
        return text.strip().lower()
    letters = unicodedata.normalize("NFKD", plain(text)).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter)).strip()


def read_texts(path: Path, evidence: int = _HEAD) -> dict[str, bytes]:
    check_size(path.stat().st_size)
    return unpack(path.read_bytes(), evidence)


def unpack(data: bytes, evidence: int = _HEAD) -> dict[str, bytes]:
    """The UTF-8 text of each sheet of a workbook or member of a zip, by name, or that of the file itself.

    The encoding is told from the first `evidence` bytes.
    """
    try:
        if data.startswith(_GZIP):
            with gzip.GzipFile(fileobj=io.BytesIO(data)) as packed:
                check_size(packed.seek(MOST_MB * 10**6 + 1))  # seeking measures it without holding it in memory
            data = gzip.decompress(data)
        if data.startswith(_ZIP):
            return _unzip(data, evidence)
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, RuntimeError) as error:
        raise TempcastError(f"it is cut short or damaged ({error}). Copy or export it again.") from error
    return workbooks.sheet_texts(data) if data.startswith(_OLD_EXCEL) else {"": _decode(data, evidence)}


def read_stream(stream: BinaryIO) -> bytes:
    """All that comes through a pipe. It waits on disk until it is known to be within the limit."""
    with SpooledTemporaryFile(2**20) as held:
        while part := stream.read(2**20):
            held.write(part)
            check_size(held.tell())
        held.seek(0)
        return held.read()


def refuse_other_formats(text: bytes) -> None:
    for signature, name in _OTHER_FORMATS.items():
        if re.match(signature, text[:1000]):
            raise TempcastError(f"it is {name}. tempcast reads tables: export the readings as CSV or a workbook.")


def check_size(size: int) -> None:
    if size > MOST_MB * 10**6:
        raise TempcastError(f"it is past the limit of {MOST_MB} MB for a table, unpacked. Split it, such as by year.")


def _unzip(data: bytes, evidence: int) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        names = archive.namelist()
        if {"[Content_Types].xml", "mimetype"} & {*names}:
            workbooks.check_extent(archive)
            return workbooks.sheet_texts(data)
        tables = (name for name in names if re.fullmatch(r"(?!__MACOSX).*\.(csv|tsv|txt|dat)", name, re.IGNORECASE))
        return {name: _decode(archive.read(name), evidence) for name in tables}


def _decode(data: bytes, evidence: int) -> bytes:
    encoding = chardet.detect(data, max_bytes=evidence, include_encodings=_ENCODINGS)["encoding"]
    data = data.decode("utf-8" if encoding in ("ascii", None) else encoding, "replace").encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data

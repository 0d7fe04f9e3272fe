"""Decode the bytes of a text file."""

import codecs
import re
import unicodedata

import chardet

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def transcode_to_utf8(content: bytes, encoding: str | None, messages: list[str]) -> bytes:
    """Return `content` as UTF-8. If cp1252 was assumed, append a warning to `messages`."""
    codec = encoding or _detect_encoding(content)
    if codec is None:
        raise ValueError("This is not a table. Export it as CSV, xlsx or Parquet.")
    if encoding or codec not in ("ascii", "utf-8"):  # detection has validated those
        try:
            text = content.decode(codec)
        except (UnicodeError, LookupError) as error:
            raise ValueError(
                f"This is not {codec} text ({error}). Save it as 'CSV UTF-8', or pass its "
                "encoding, as in encoding='cp1250'."
            ) from None
        if not encoding and codec == "cp1252" and not text.isascii():
            word = re.search(r'\b\w{0,20}[^\x00-\x7f][^\s,;|"]{0,20}|[^\x00-\x7f]\w{0,20}', text)
            messages.append(
                "The file is not Unicode, so cp1252 (Western European) was assumed, which gives "
                f"{word and word[0]!r}. If that is misspelt, pass the file's encoding, as in "
                "encoding='cp1250'. To confirm, pass encoding='cp1252'."
            )
        content = text.encode()
    # Some exports pad with NUL, or end with the DOS end-of-file character.
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\0", b"").rstrip(b"\x1a")


def _detect_encoding(content: bytes) -> str | None:
    return chardet.detect(
        content, max_bytes=len(content) + 1, include_encodings=ENCODINGS, compat_names=False
    )["encoding"]


def normalize_text(text: str) -> str:
    """Strip `text`, compose its accents (NFC), and replace its no-break spaces."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ").strip()

"""The formulas of a workbook that have never been computed. Calamine reads them as blanks or zeros."""

import posixpath
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree


def unsaved_formulas(archive: zipfile.ZipFile, title: str) -> list[str]:
    """The cells, such as "C2", of one sheet."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == title)
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.get("Target", "") for each in links if each.get("Id") == link)
    values = dict(_formulas(archive, posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")))
    # XlsxWriter saves 0 for every formula, and asks for them all to be computed on opening.
    asks = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    placeholders = {None, "0"} if asks and set(values.values()) <= {None, "0"} else {None}
    return [cell for cell, value in values.items() if value in placeholders]


def _formulas(archive: zipfile.ZipFile, entry: str) -> Iterator[tuple[str, str | None]]:
    with archive.open(entry) as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag.endswith("}row"):
                for cell in element:
                    if cell.find("{*}f") is not None:
                        value = cell.findtext("{*}v")
                        is_text = cell.get("t") == "inlineStr" or (cell.get("t") == "str" and value is not None)
                        yield cell.get("r", ""), value or ("" if is_text else None)
                element.clear()

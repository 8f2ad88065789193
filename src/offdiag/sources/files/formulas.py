"""A workbook's errors, and its formulas that have never been computed. Calamine reads them as blanks or zeros."""

import posixpath
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

from offdiag.sources.files.missing_words import error_cell, unsaved_cell


def faulty_cells(archive: zipfile.ZipFile, title: str) -> dict[str, str]:
    """For such cells of one sheet, as "C2", the text that stands for them."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = next(sheet for sheet in book.iterfind(".//{*}sheet") if sheet.get("name") == title)
    link = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.get("Target", "") for each in links if each.get("Id") == link)
    values = dict(_formulas(archive, posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")))
    # XlsxWriter saves 0 for every formula, and asks for them all to be computed on opening.
    asks = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    placeholders = {None, "0"} if asks and set(values.values()) <= {None, "0"} else {None}
    errors = {cell: error_cell(value, cell) for cell, value in values.items() if value and value[0] == "#"}
    return errors | {cell: unsaved_cell(cell) for cell, value in values.items() if value in placeholders}


def _formulas(archive: zipfile.ZipFile, entry: str) -> Iterator[tuple[str, str | None]]:
    with archive.open(entry) as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag.endswith("}row"):
                for cell in element:
                    if cell.get("t") == "e":
                        yield cell.get("r", ""), "#" + (cell.findtext("{*}v") or "ERROR!").lstrip("#")
                    elif cell.find("{*}f") is not None:
                        value = cell.findtext("{*}v")
                        is_text = cell.get("t") == "inlineStr" or (cell.get("t") == "str" and value is not None)
                        yield cell.get("r", ""), "" if is_text else value or None
                element.clear()

"""Workbooks made and read by another library than the crawler's own."""

import io

import openpyxl
import xlwt


def workbook(*sheets):
    """Each sheet is a list of rows."""
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def old_workbook(rows, stray_cell=None):
    """An `.xls`, as older tools save it."""
    book, content = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("판매자")
    for number, row in enumerate(rows):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    if stray_cell:
        sheet.write(*stray_cell, "x")
    book.save(content)
    return content.getvalue()


def records(content):
    """The rows of its first sheet, each as its cells by their column's title."""
    titles, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.iter_rows()
    return [{title.value: cell for title, cell in zip(titles, row, strict=True)} for row in rows]

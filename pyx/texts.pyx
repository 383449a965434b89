"""Loops over lists of a million strings, where Python's own cost several times the reading."""

from cpython.dict cimport PyDict_GetItem
from cpython.object cimport PyObject, PyObject_Hash
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memset

import numpy as np

cdef extern from "Python.h":
    int PyUnicode_KIND(object)
    void* PyUnicode_DATA(object)
    bint Py_UNICODE_ISSPACE(Py_UCS4)
    str PyUnicode_Substring(object, Py_ssize_t, Py_ssize_t)

cdef extern from *:
    void __builtin_prefetch(const void*)

cdef enum:
    BATCH = 64  # slots that are fetched from memory at once
    RECENT = 1021
    NEWLINE = 10
    SPACE = 32
    QUOTE = 34
    MAX_QUOTED = 131072  # csv.reader's limit

cdef struct Cell:
    PyObject* text  # its column keeps it alive
    Py_ssize_t first, length

ctypedef fused Letter:
    uint8_t
    uint16_t
    uint32_t


def split(str text not None, Py_UCS4 delimiter, Py_ssize_t width):
    """The stripped cells of lines that each end in a line break, as `width` columns.

    Quotes are as csv.reader takes them. None if a line has more cells or only one, if a cell is
    all space of an unusual kind, or if a quote does not close at its cell's end on the same line.
    """
    cdef int kind = PyUnicode_KIND(text)
    cdef void* data = PyUnicode_DATA(text)
    if kind == 1:
        return split_letters(text, <uint8_t*>data, delimiter, width)
    if kind == 2:
        return split_letters(text, <uint16_t*>data, delimiter, width)
    return split_letters(text, <uint32_t*>data, delimiter, width)


cdef split_letters(str text, const Letter* letters, uint32_t delimiter, Py_ssize_t width):
    cdef Py_ssize_t at = 0, size = len(text), start, stop, first, end, column = 0
    cdef list columns = [[] for _ in range(width)]
    cdef Cell[RECENT] recent  # a cell that repeats one of these is the same object
    cdef Cell* cell
    cdef uint32_t letter, hashed
    cdef bint doubled
    if delimiter in (SPACE, QUOTE) and '"' in text or (size and letters[size - 1] != NEWLINE):
        return None  # so the last line break ends every scan below
    memset(recent, 0, sizeof(recent))
    while at < size:
        while letters[at] == SPACE != delimiter:
            at += 1
        start, hashed, doubled = at, 0, False
        if letters[at] == QUOTE:
            start = at = at + 1
            while letters[at] != QUOTE or letters[at + 1] == QUOTE:
                if letters[at] == NEWLINE or at - start >= MAX_QUOTED:
                    return None
                if letters[at] == QUOTE:
                    doubled, at = True, at + 1
                hashed, at = 31 * hashed + letters[at], at + 1
            stop, at = at, at + 1
        else:
            while letters[at] != delimiter and letters[at] != NEWLINE:
                hashed, at = 31 * hashed + letters[at], at + 1
            stop = at
        letter = letters[at]
        if column >= width or (column == 0 if letter == NEWLINE else letter != delimiter):
            return None
        first, end = start, stop
        while first < end and Py_UNICODE_ISSPACE(letters[first]):
            first += 1
        while first < end and Py_UNICODE_ISSPACE(letters[end - 1]):
            end -= 1
        if start < first == end and text[start:stop].strip(" \t"):
            return None
        cell = &recent[hashed % RECENT]
        if doubled:
            (<list>columns[column]).append(PyUnicode_Substring(text, first, end).replace('""', '"'))
        elif cell.text and cell.length == end - first and not memcmp(
            &letters[cell.first], &letters[first], cell.length * sizeof(Letter)
        ):
            (<list>columns[column]).append(<object>cell.text)
        else:
            made = PyUnicode_Substring(text, first, end)
            (<list>columns[column]).append(made)
            cell.text, cell.first, cell.length = <PyObject*>made, first, end - first
        at, column = at + 1, column + 1
        if letter == NEWLINE:
            for column in range(column, width):
                (<list>columns[column]).append("")
            column = 0
    return columns


def number_pairs(numbers, list heads not None, list partners not None):
    """`numbers[term]` for each head and its partner in turn, as int32."""
    cdef Py_ssize_t row, count = min(len(heads), len(partners))
    found = np.empty(2 * count, np.int32)
    cdef int32_t[::1] rows = found
    for row in range(count):
        repeated = row > 0 and heads[row] is heads[row - 1]
        rows[2 * row] = rows[2 * row - 2] if repeated else number_of(numbers, heads[row])
        rows[2 * row + 1] = number_of(numbers, partners[row])
    return found


cdef inline int32_t number_of(numbers, term) except -1:
    cdef PyObject* known = PyDict_GetItem(numbers, term)  # a defaultdict's own look-up is slower
    return <object>known if known else numbers[term]


def join_rows(list columns not None, str mark not None):
    """Each row's cells that are not empty, with the mark between them."""
    cdef list column, paths = [], cells = []
    cdef Py_ssize_t row
    for row in range(min(map(len, columns), default=0)):
        del cells[:]
        for column in columns:
            if len(<str?>column[row]):
                cells.append(column[row])
        paths.append(mark.join(cells))
    return paths


def cut_last(list paths not None, str mark not None):
    """What stands before each path's last mark, and after it. Siblings in a run share the first."""
    cdef list heads = [], tails = []
    cdef str path, head = ""
    cdef Py_ssize_t at
    for path in paths:
        at = path.rfind(mark)
        if at != len(head) or not path.startswith(head):
            head = path[: max(at, 0)]
        heads.append(head)
        tails.append(path[at + len(mark) :] if at >= 0 else path)
    return heads, tails


def any_starts(list texts not None, str letters not None):
    """Whether some text starts with one of these letters."""
    cdef str text
    cdef Py_UCS4 letter
    for text in texts:
        if len(text):
            for letter in letters:
                if text[0] == letter:
                    return True
    return False


cdef class Index:
    """Where each text first stands in a list. A dict would wait for memory at every text."""

    cdef list texts
    cdef uint64_t[::1] slots  # half of the hash, and the row counted from 1
    cdef size_t mask
    cdef readonly Py_ssize_t distinct

    def __cinit__(self, list texts not None):
        if len(texts) >= 1 << 30:
            raise ValueError("there are over 2^30 ids, the limit")
        self.texts = texts
        self.mask = (1 << (2 * len(texts)).bit_length()) - 1
        self.slots = np.zeros(self.mask + 1, np.uint64)
        self.search(texts, True)

    def rows(self, list texts not None):
        """As int32, with -1 for a text that is not there."""
        return self.search(texts, False)

    def row(self, text):
        return <int32_t>self.slots[self.place(text, PyObject_Hash(text))] - 1

    cdef search(self, list texts, bint add):
        cdef Py_ssize_t start, at, count = len(texts)
        cdef size_t place
        cdef uint64_t hashes[BATCH]
        found = np.empty(count, np.int32)
        cdef int32_t[::1] rows = found
        for start in range(0, count, BATCH):
            for at in range(start, min(start + BATCH, count)):
                hashes[at - start] = PyObject_Hash(texts[at])
                __builtin_prefetch(&self.slots[hashes[at - start] & self.mask])
            for at in range(start, min(start + BATCH, count)):
                place = self.place(texts[at], hashes[at - start])
                if add and not self.slots[place]:
                    self.slots[place] = hashes[at - start] >> 32 << 32 | <uint64_t>(at + 1)
                    self.distinct += 1
                rows[at] = <int32_t>self.slots[place] - 1
        return found

    cdef Py_ssize_t place(self, text, uint64_t hashed) except -1:
        """The text's slot, or the empty one that it would take."""
        cdef size_t place = hashed & self.mask, row
        while self.slots[place]:
            row = <uint32_t>self.slots[place] - 1
            if self.slots[place] >> 32 == hashed >> 32 and row < <size_t>len(self.texts):
                if self.texts[row] == text:
                    break
            place = (place + 1) & self.mask
        return place

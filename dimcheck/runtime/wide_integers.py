"""Machine forms of what a walk does with sets of rows.

A set is a run of `count` vectors of 64-bit lanes. It is given as the function that emits the one at an index.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir

from dimcheck.runtime.walk_record import SHEET_WORDS, Tiles

WORD, HALF = ir.IntType(64), ir.IntType(32)
Rows: TypeAlias = Callable[[Any], Any]


def _fold(code: Any, count: Any, step: Callable[..., list[Any]], *initial: Any) -> list[Any]:
    """Emits `for at in range(count): values = step(at, *values)`, for a count of 1 or more."""
    before, body, after = code.block, code.append_basic_block(), code.append_basic_block()
    code.branch(body)
    code.position_at_end(body)
    starts = [WORD(0), *initial]
    values = [code.phi(each.type) for each in starts]
    results = step(*values)
    following = code.add(values[0], WORD(1))
    for value, start, result in zip(values, starts, [following, *results], strict=True):
        value.add_incoming(start, before)
        value.add_incoming(result, code.block)
    code.cbranch(code.icmp_signed("<", following, count), body, after)
    code.position_at_end(after)
    return results


def _intrinsic(code: Any, name: str, result: Any, *values: Any) -> Any:
    name = f"llvm.{name}.v{values[0].type.count}{values[0].type.element}"
    form = ir.FunctionType(result, [value.type for value in values])
    return code.call(code.module.globals.get(name) or ir.Function(code.module, form, name), values)


def _spread(code: Any, value: Any, lanes: int) -> Any:
    single = code.insert_element(ir.VectorType(value.type, lanes)(None), value, HALF(0))
    return code.shuffle_vector(single, single, ir.VectorType(HALF, lanes)(None))


def store(code: Any, count: Any, rows: Rows, address: Any) -> None:
    def step(at: Any) -> list[Any]:
        code.store(rows(at), code.gep(address, [at]), align=8)
        return []

    _fold(code, count, step)


def bit_count(code: Any, count: Any, rows: Rows, lanes: int) -> Any:
    vector = ir.VectorType(WORD, lanes)

    def step(at: Any, total: Any) -> list[Any]:
        return [code.add(total, _intrinsic(code, "ctpop", vector, rows(at)))]

    return _intrinsic(code, "vector.reduce.add", WORD, *_fold(code, count, step, vector(None)))


def hashed(code: Any, count: Any, rows: Rows, lanes: int) -> Any:
    """Some number from 0 to 2^32 - 1. Like Python's own hash, it only says where to look first."""
    vector = ir.VectorType(WORD, lanes)
    factors = vector([pow(0x9E3779B97F4A7C15, lane + 1, 2**63) for lane in range(lanes)])

    def mixed(value: Any) -> Any:
        return code.mul(code.xor(value, code.lshr(value, vector([32] * lanes))), factors)

    (total,) = _fold(code, count, lambda at, total: [mixed(code.add(total, rows(at)))], vector(None))
    return code.lshr(_intrinsic(code, "vector.reduce.add", WORD, mixed(total)), WORD(32))


def having(code: Any, count: Any, counter: Any, labels: Any, need: Any, rows: Rows, start: Any) -> Any:
    """`LabelCounter.having`, for a set that is not empty. It adds up the rows, as most sets are small."""
    tiles = Tiles(*(code.load(code.gep(counter, [WORD(at)])) for at in range(len(Tiles._fields))))
    bits, listed, places = (code.inttoptr(each, WORD.as_pointer()) for each in tiles[-3:])
    size = _list_members(code, count, rows, listed, places)
    least, lane_mask = (
        _spread(code, code.trunc(need, HALF), 64),
        code.lshr(WORD(-1), code.sub(WORD(64), tiles.span)),
    )

    def count_sheet(sheet: Any, *marks: Any) -> list[Any]:
        number = code.add(code.mul(code.lshr(start, WORD(6)), tiles.sheets), sheet)
        own = code.gep(bits, [code.mul(number, code.mul(tiles.height, WORD(SHEET_WORDS)))])
        totals = _totals(code, own, listed, size)
        enough = [code.bitcast(code.icmp_unsigned(">=", total, least), WORD) for total in totals]

        def mark(label: Any, once: Any, twice: Any) -> list[Any]:
            for word in enough:
                columns = code.and_(code.lshr(word, code.mul(label, tiles.span)), lane_mask)
                once, twice = code.or_(once, columns), code.or_(twice, code.and_(once, columns))
            return [once, twice]

        return _fold(code, tiles.labels_a_word, mark, *marks)

    return code.select(
        code.icmp_signed("==", labels, WORD(1)), *_fold(code, tiles.sheets, count_sheet, WORD(0), WORD(0))
    )


def _totals(code: Any, sheet: Any, listed: Any, size: Any) -> list[Any]:
    """For each bit of a sheet, how many listed rows have it. The count for a batch of rows fits a byte."""
    halves, bytes_, bits = (ir.VectorType(ir.IntType(width), 64) for width in (32, 8, 1))

    def add_batch(batch: Any, *totals: Any) -> list[Any]:
        first = code.mul(batch, WORD(255))

        def add_row(at: Any, *sums: Any) -> list[Any]:
            row = code.mul(code.load(code.gep(listed, [code.add(first, at)])), WORD(SHEET_WORDS))
            words = (code.load(code.gep(sheet, [code.add(row, WORD(each))])) for each in range(SHEET_WORDS))
            return [
                code.add(so_far, code.zext(code.bitcast(word, bits), bytes_))
                for so_far, word in zip(sums, words)
            ]

        rest = code.sub(size, first)
        length = code.select(code.icmp_signed("<", rest, WORD(255)), rest, WORD(255))
        sums = _fold(code, length, add_row, *[bytes_(None)] * SHEET_WORDS)
        return [code.add(total, code.zext(more, halves)) for total, more in zip(totals, sums)]

    return _fold(code, _batches(code, size, 255), add_batch, *[halves(None)] * SHEET_WORDS)


def _batches(code: Any, count: Any, length: int) -> Any:
    return code.udiv(code.add(count, WORD(length - 1)), WORD(length))


def _list_members(code: Any, count: Any, rows: Rows, listed: Any, places: Any) -> Any:
    """Returns their number. First it lists the words that are not 0, each with its first row."""

    def note_words(at: Any, found: Any) -> list[Any]:
        vector = rows(at)
        for lane in range(lanes := vector.type.count):
            word, place = code.extract_element(vector, HALF(lane)), code.add(found, found)
            code.store(word, code.gep(places, [place]))
            first = code.add(code.mul(at, WORD(64 * lanes)), WORD(64 * lane))
            code.store(first, code.gep(places, [code.add(place, WORD(1))]))
            found = code.add(found, code.zext(code.icmp_unsigned("!=", word, WORD(0)), WORD))
        return [found]

    def in_word(at: Any, size: Any) -> list[Any]:
        word, first = (code.load(code.gep(places, [code.add(code.add(at, at), WORD(i))])) for i in range(2))

        def note_rows(step: Any, bits: Any) -> list[Any]:
            # Four at a time, to spare branches. What is written past the last is not counted.
            for each in range(4):
                index = code.add(size, code.add(code.mul(step, WORD(4)), WORD(each)))
                code.store(code.add(first, code.cttz(bits, ir.IntType(1)(0))), code.gep(listed, [index]))
                bits = code.and_(bits, code.sub(bits, WORD(1)))
            return [bits]

        _fold(code, _batches(code, code.ctpop(word), 4), note_rows, word)
        return [code.add(size, code.ctpop(word))]

    return _fold(code, _fold(code, count, note_words, WORD(0))[0], in_word, WORD(0))[0]

"""Machine forms of what a walk does with sets of rows.

A set is a run of `count` vectors of 64-bit lanes. It is given as the function that emits the one at an index.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir

WORD, HALF, SHORT = ir.IntType(64), ir.IntType(32), ir.IntType(16)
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


def forking(code: Any, count: Any, rows: Rows, counter: Any, need: Any, start: Any) -> Any:
    """`LabelCounter.forking`, for a set that is not empty. It goes row by row, as most sets are small.

    `counter` points to what `walk_record` lays out: the height, the number of labels, the address of
    the codes, which are in tiles of 64 columns, and that of room for a list of rows.
    """
    height, labels, codes, room = (code.load(code.gep(counter, [WORD(at)])) for at in range(4))
    shorts, room = ir.VectorType(SHORT, 64), code.inttoptr(room, HALF.as_pointer())
    tile = code.gep(code.inttoptr(codes, shorts.as_pointer()), [code.mul(code.lshr(start, WORD(6)), height)])
    size = _list_members(code, count, rows, room)
    least = _spread(code, code.trunc(need, SHORT), 64)

    def count_label(label: Any, once: Any, twice: Any) -> list[Any]:
        wanted = _spread(code, code.trunc(label, SHORT), 64)

        def add_row(at: Any, total: Any) -> list[Any]:
            row = code.load(code.gep(tile, [code.zext(code.load(code.gep(room, [at])), WORD)]), align=2)
            has_it = code.zext(code.icmp_unsigned("==", row, wanted), shorts)
            return [_intrinsic(code, "uadd.sat", shorts, total, has_it)]

        (total,) = _fold(code, size, add_row, shorts(None))
        enough = code.bitcast(code.icmp_unsigned(">=", total, least), WORD)
        return [code.or_(once, enough), code.or_(twice, code.and_(once, enough))]

    return _fold(code, labels, count_label, WORD(0), WORD(0))[1]


def _list_members(code: Any, count: Any, rows: Rows, room: Any) -> Any:
    """Returns their number."""

    def in_vector(at: Any, size: Any) -> list[Any]:
        vector = rows(at)
        for lane in range(vector.type.count):
            word = code.extract_element(vector, HALF(lane))
            first = code.mul(code.add(code.mul(at, WORD(vector.type.count)), WORD(lane)), WORD(64))

            def note(step: Any, bits: Any, first: Any = first, size: Any = size) -> list[Any]:
                # Four at a time, to spare branches. What is written past the last is not counted.
                for each in range(4):
                    row = code.trunc(code.add(first, code.cttz(bits, ir.IntType(1)(0))), HALF)
                    place = code.add(size, code.add(code.mul(step, WORD(4)), WORD(each)))
                    code.store(row, code.gep(room, [place]))
                    bits = code.and_(bits, code.sub(bits, WORD(1)))
                return [bits]

            _fold(code, code.lshr(code.add(code.ctpop(word), WORD(3)), WORD(2)), note, word)
            size = code.add(size, code.ctpop(word))
        return [size]

    return _fold(code, count, in_vector, WORD(0))[0]

"""Machine forms of what a walk does with sets of rows.

A set is a run of `count` vectors of 64-bit lanes. It is given as the function that emits the one at an index.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir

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

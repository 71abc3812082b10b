"""Compiles a kernel with numba to an object file that needs no numba to run.

Importing numba takes longer than most searches, so only a child process does it, once per machine.
"""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable
from types import FunctionType
from typing import Any

from dimcheck.errors import InternalFault
from dimcheck.runtime import words

ENTRY_SYMBOL = "kernel_entry"
_C_LIBRARY = ("memset", "memcpy", "memmove", "abort")


def target_machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=2, jit=True
    )


def compile_kernel(entry: FunctionType, portable: bool = False) -> bytes:
    """Object code for this processor. It rebinds the kernels' globals, so it needs a process of its own.

    `portable` does without x86's bit-moving instructions, as other processors must.
    """
    # numba would optimise every function again in each of its callers; once at the end is enough.
    os.environ.update(NUMBA_OPT="0", NUMBA_DISABLE_JIT="0", NUMBA_BOUNDSCHECK="0")
    import llvmlite.binding as llvm
    import numba

    compiled = _instructions(portable)
    _compile_callees(entry, compiled)
    wrapper = numba.cfunc(_signature(entry), error_model="numpy", _nrt=False)(entry)
    module = llvm.parse_assembly(_without_python(wrapper.inspect_llvm()))
    for symbol in [*module.functions, *module.global_variables]:
        if symbol.name == wrapper.native_name:
            symbol.name = ENTRY_SYMBOL
        elif not symbol.is_declaration:
            symbol.linkage = "internal"
    machine = target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    # Most loops run over one to four words, where a vector loop's set-up costs more than it saves.
    tuning.loop_vectorization = tuning.loop_unrolling = False
    passes = llvm.create_pass_builder(machine, tuning)
    for _ in range(2):
        passes.getModulePassManager().run(module, passes)
    symbols = [*module.functions, *module.global_variables]
    needed = [s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm.")]
    if outside := [name for name in needed if name not in _C_LIBRARY]:
        raise InternalFault(f"the compiled kernel needs {', '.join(outside)}")
    code: bytes = machine.emit_object(module)
    return code


def _without_python(assembly: str) -> str:
    """Turns numba's reporting of exceptions, which kernels never raise, into calls of `abort`."""
    declaration = r"^declare (.*@(?:numba_|Py)\w+\(.*\)).*$"
    stub = r"define internal \1 { call void @abort() unreachable }"
    return re.sub(declaration, stub, assembly, flags=re.MULTILINE) + "\ndeclare void @abort()\n"


def _signature(function: FunctionType) -> Any:
    from numba import types

    named = {
        "int": types.int64,
        "bool": types.boolean,
        "None": types.void,
        "Words": types.CPointer(types.int64),
        "Halves": types.CPointer(types.int32),
    }
    *arguments, result = (named[name] for name in inspect.get_annotations(function).values())
    return result(*arguments)


def _compile_callees(function: FunctionType, compiled: dict[FunctionType, Any]) -> None:
    import numba

    for name in function.__code__.co_names:
        callee = function.__globals__.get(name)
        if not isinstance(callee, FunctionType):
            continue
        is_new = callee not in compiled
        if is_new:
            options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
            compiled[callee] = numba.njit(callee, error_model="numpy", **options)
        function.__globals__[name] = compiled[callee]
        if is_new:
            _compile_callees(callee, compiled)
            compiled[callee].compile(_signature(callee))
            compiled[callee].disable_compile()


def _instructions(portable: bool) -> dict[Any, Any]:
    """The machine's own form of each function in `runtime.words` that has one."""
    import llvmlite.binding as llvm
    from llvmlite import ir
    from numba.extending import intrinsic

    word, wide, zero_is_undefined = ir.IntType(64), ir.IntType(128), ir.IntType(1)(1)

    def mix(builder: Any, left: Any, right: Any) -> Any:
        product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
        return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), word)

    def move_bits(builder: Any, gather: bool, value: Any, mask: Any) -> Any:
        """Each one of the mask moves down by the number of zeros below it, one binary digit a round."""
        zeros_below, left, rounds = builder.shl(builder.not_(mask), word(1)), mask, []
        for digit in range(6):
            is_odd = zeros_below
            for span in range(6):
                is_odd = builder.xor(is_odd, builder.shl(is_odd, word(1 << span)))
            moving = builder.and_(is_odd, left)
            left = builder.or_(builder.xor(left, moving), builder.lshr(moving, word(1 << digit)))
            zeros_below = builder.and_(zeros_below, builder.not_(is_odd))
            rounds.append((moving, word(1 << digit)))
        value = builder.and_(value, mask if gather else left)
        for moving, by in rounds if gather else reversed(rounds):
            moved = builder.and_(value, moving if gather else builder.lshr(moving, by))
            value = builder.or_(
                builder.xor(value, moved), (builder.lshr if gather else builder.shl)(moved, by)
            )
        return value

    def calling(name: str) -> Callable[..., Any]:
        form = ir.FunctionType(word, [word, word])
        return lambda builder, *values: builder.call(
            builder.module.declare_intrinsic(name, fnty=form), values
        )

    emitters: dict[Any, Callable[..., Any]] = {
        words.popcount: lambda builder, value: builder.ctpop(value),
        words.lowest_bit: lambda builder, value: builder.cttz(value, zero_is_undefined),
        words.highest_bit: lambda builder, value: builder.sub(
            word(63), builder.ctlz(value, zero_is_undefined)
        ),
        words.shift_left: lambda builder, value, by: builder.shl(value, by),
        words.shift_right: lambda builder, value, by: builder.lshr(value, by),
        words.mix: mix,
        words.read_shared: lambda builder, buffer, at: builder.load_atomic(
            builder.gep(buffer, [at]), "monotonic", 8
        ),
    }
    if not portable and llvm.get_host_cpu_features().get("bmi2"):
        emitters[words.extract_bits] = calling("llvm.x86.bmi.pext.64")
        emitters[words.deposit_bits] = calling("llvm.x86.bmi.pdep.64")
    else:
        emitters[words.extract_bits] = lambda builder, *values: move_bits(builder, True, *values)
        emitters[words.deposit_bits] = lambda builder, *values: move_bits(builder, False, *values)

    def instruction(function: FunctionType, emit: Callable[..., Any]) -> Any:
        typed = _signature(function), lambda context, builder, signature, values: emit(builder, *values)
        if function.__code__.co_argcount == 1:
            return intrinsic(lambda context, first: typed)
        return intrinsic(lambda context, first, second: typed)

    return {function: instruction(function, emit) for function, emit in emitters.items()}

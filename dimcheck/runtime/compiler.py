"""Compiles a kernel with numba to an object file that needs no numba to run.

Importing numba takes longer than most searches, so only a child process does it, once per machine.
Functions are translated one by one and then linked, so that short runs can share the work.
"""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

from dimcheck.errors import InternalFault
from dimcheck.runtime import words
from dimcheck.runtime.cache import read_cached, write_cached

ENTRY_SYMBOL = "kernel_entry"
_C_LIBRARY = ("memset", "memcpy", "memmove", "abort")


def target_machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), opt=2, jit=True
    )


def compile_kernel(entry: FunctionType, portable: bool = False, folder: Path | None = None) -> bytes:
    """Object code for this processor. It sets numba's options, so it needs a process of its own.

    Each step's output is kept in `folder`, and a run that was cut short is carried on from there.
    `portable` does without x86's bit-moving instructions, as other processors must.
    """
    # Optimising once at the end is enough.
    os.environ.update(NUMBA_OPT="0", NUMBA_DISABLE_JIT="0", NUMBA_BOUNDSCHECK="0")

    def step(name: str, work: Callable[[], bytes]) -> bytes:
        if folder is None:
            return work()
        if (output := read_cached(folder / name)) is None:
            write_cached(folder / name, output := work())
        return output

    def linked() -> bytes:
        parts = [step(_symbol(f), partial(_translated, f, portable)) for f in _reached_from(entry, {})]
        return _linked(parts, _symbol(entry))

    once = partial(step, "optimised-once", lambda: _optimised(step("linked", linked)))
    return _object_code(step("optimised-twice", lambda: _optimised(once())))


def compile_assembly(assembly: str) -> bytes:
    """Object code for this processor, from a module in LLVM's own language."""
    import llvmlite.binding as llvm

    module, machine = llvm.parse_assembly(assembly), target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    return _object_code(_optimised(module.as_bitcode()))


def _symbol(function: FunctionType) -> str:
    return f"{function.__module__}.{function.__name__}"


def _callees(function: FunctionType) -> dict[str, FunctionType]:
    named = {name: function.__globals__.get(name) for name in function.__code__.co_names}
    return {name: callee for name, callee in named.items() if isinstance(callee, FunctionType)}


def _reached_from(function: FunctionType, found: dict[FunctionType, None]) -> dict[FunctionType, None]:
    if function not in found and function.__module__ != words.__name__:
        found[function] = None
        for callee in _callees(function).values():
            _reached_from(callee, found)
    return found


def _translated(function: FunctionType, portable: bool) -> bytes:
    """One function as LLVM bitcode, in which those that it calls are only declared."""
    import llvmlite.binding as llvm
    import numba

    emitters = _instructions(portable)
    callees = {name: _intrinsic(f, emitters.get(f) or _call_to(f)) for name, f in _callees(function).items()}
    alone = FunctionType(function.__code__, {**function.__globals__, **callees})
    wrapper = numba.cfunc(_signature(function), error_model="numpy", _nrt=False)(alone)
    # numba keeps a function apart from its C wrapper, which would cost a quarter of the search's speed.
    module = llvm.parse_assembly(_without_python(wrapper.inspect_llvm()).replace("noinline", "alwaysinline"))
    _export_only(module, wrapper.native_name, f"defined.{_symbol(function)}")
    # Only now may a recursive function and its declaration have one name.
    assembly = re.sub(
        rf"^declare .*@{re.escape(_symbol(function))}\(.*$", "", str(module), flags=re.MULTILINE
    )
    bitcode: bytes = llvm.parse_assembly(assembly.replace("@defined.", "@")).as_bitcode()
    return bitcode


def _call_to(callee: FunctionType) -> Callable[..., Any]:
    import llvmlite.binding as llvm
    from llvmlite import ir

    # numba insists on loading what it compiles, though nothing here runs it.
    llvm.add_symbol(_symbol(callee), 1)
    returned = {"int": ir.IntType(64), "bool": ir.IntType(1), "None": ir.PointerType(ir.IntType(8))}

    def emit(builder: Any, *values: Any) -> Any:
        form = ir.FunctionType(returned[callee.__annotations__["return"]], [value.type for value in values])
        declared = builder.module.globals.get(_symbol(callee))
        return builder.call(declared or ir.Function(builder.module, form, _symbol(callee)), values)

    return emit


def _intrinsic(function: FunctionType, emit: Callable[..., Any]) -> Any:
    """What numba takes for the function: a call of it becomes the instructions that `emit` builds."""
    from numba.extending import intrinsic

    def typed(*types: Any) -> Any:
        return _signature(function), lambda context, builder, signature, values: emit(builder, *values)

    names = ["typing_context", *inspect.signature(function).parameters]
    parameters = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_OR_KEYWORD) for name in names]
    vars(typed)["__signature__"] = inspect.Signature(parameters)
    return intrinsic(typed)


def _export_only(module: Any, name: str, new_name: str) -> None:
    for symbol in [*module.functions, *module.global_variables]:
        if symbol.name == name:
            symbol.name = new_name
        elif not symbol.is_declaration:
            symbol.linkage = "internal"


def _linked(parts: list[bytes], entry: str) -> bytes:
    import llvmlite.binding as llvm

    module, *others = map(llvm.parse_bitcode, parts)
    for other in others:
        module.link_in(other)
    _export_only(module, entry, ENTRY_SYMBOL)
    bitcode: bytes = module.as_bitcode()
    return bitcode


def _optimised(bitcode: bytes) -> bytes:
    import llvmlite.binding as llvm

    module, tuning = llvm.parse_bitcode(bitcode), llvm.create_pipeline_tuning_options(speed_level=2)
    # Most loops run over one to four words, where a vector loop's set-up costs more than it saves.
    tuning.loop_vectorization = tuning.loop_unrolling = False
    machine = target_machine()
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    bitcode = module.as_bitcode()
    return bitcode


def _object_code(bitcode: bytes) -> bytes:
    import llvmlite.binding as llvm

    module = llvm.parse_bitcode(bitcode)
    symbols = [*module.functions, *module.global_variables]
    needed = [s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm.")]
    if outside := [name for name in needed if name not in _C_LIBRARY]:
        raise InternalFault(f"the compiled kernel needs {', '.join(outside)}")
    code: bytes = target_machine().emit_object(module)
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


def _instructions(portable: bool) -> dict[Any, Callable[..., Any]]:
    """The machine's own form of each function in `runtime.words`."""
    import llvmlite.binding as llvm
    from llvmlite import ir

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
    return emitters

"""The upper bounds on rates that only read the label's formula. Trusted code.

A step is *mixed* if it depends on both the instance and the concept. Any other step may be read as a new
variable of its side, which only enlarges the class, so only the mixed steps are restricted. A partial class
is read as a total one in which None is one more label.
"""

from collections.abc import Iterator
from functools import reduce
from operator import or_

from ..errors import Rejected
from ..model.formulas.formula import Step
from ..model.formulas.formula_class import FormulaClass
from ..model.formulas.space import Space
from .polynomials import BOTH, CONCEPT, Polynomials

# A rule names the operations that it admits, so that a new one in the language is refused until it is argued.
_COMPARISONS = frozenset({"<", "<=", "="})
_PIECEWISE = _COMPARISONS | {"+", "-", "*", "exact/", "not", "and", "or", "ite"}
_RATIONAL = _PIECEWISE | {"/"}
_PERIODIC = _PIECEWISE | {"div", "mod", "floor"}


def has_finite_sort(space: Space, scalar: str) -> bool:
    return space.scalars[scalar].base == "bool" or space.scalars[scalar].within is not None


def check_polynomial(H: FormulaClass) -> None:
    """The signs of finitely many polynomials fix each label, so n instances get poly(n) labellings.

    A quotient's sign is that of a product. The polynomials' variables are the steps that depend on the
    concept alone, and the steps that depend on the instance alone are their coefficients.
    """
    if any(step.operation not in _RATIONAL for step in _mixed_steps(H)):
        raise Rejected("the label uses a word, // or % on both the instance and the concept")
    if not H.formula.has_finite_range:
        raise Rejected("the label is not one of finitely many constants")


def check_linear(H: FormulaClass) -> None:
    """The class has countably many limits, and an infinite Littlestone tree has one for each of its paths.

    Once all branches are taken, the label is f(x) + g(theta), and is picked by finitely many residues and
    tests of the form f(x) + g(theta) >= 0. If one of a test's two terms is a multiple of some fixed 1/N,
    then theta matters to it only by where g(theta) lies among those multiples. Any sequence of concepts has
    a subsequence on which each such place, each residue and the label's own g is constant, or tends to plus
    or minus infinity. These countably many outcomes fix the label at each instance where it settles.
    """
    formula, dense = H.formula, _dense_sides(H)
    for step in _mixed_steps(H):
        operands = reduce(or_, [dense[i] for i in step.arguments])
        if step.operation not in _PERIODIC:
            raise Rejected("the label uses a word, or divides, with both the instance and the concept")
        if step.operation == "*" and not any(formula.part(i).has_finite_range for i in step.arguments):
            raise Rejected("the label multiplies two variables")
        if step.operation == "floor" and operands:
            raise Rejected("the label rounds a real that depends on both the instance and the concept")
        if step.operation in _COMPARISONS and operands == BOTH:
            raise Rejected("the label compares a real of the instance with a real of the concept")
    if dense[-1] & CONCEPT and not formula.has_finite_range:
        raise Rejected("the label's own value depends on a real of the concept")


def check_finite(H: FormulaClass) -> None:
    """The class has finitely many concepts, and each mistake of their majority removes half of them."""
    space = H.concept_space
    if others := [v for v in space.sorts if v in H.formula.variables and not has_finite_sort(space, v)]:
        raise Rejected(f"the sort of {others[0]} is infinite")


BY_FORM = {
    "finite-concepts": check_finite,
    "sign-patterns": check_polynomial,
    "linear-integers": check_linear,
}


def has_countable_labels(H: FormulaClass) -> bool:
    return not _dense_sides(H)[-1] or H.formula.has_finite_range or "real" not in H.formula.variables.values()


def _mixed_steps(H: FormulaClass) -> Iterator[Step]:
    return (step for step, sides in zip(H.formula.steps, Polynomials(H).sides) if sides == BOTH)


def _dense_sides(H: FormulaClass) -> list[int]:
    """For each step, the sides whose share in its value need not be a multiple of a fixed 1/N."""
    dense: list[int] = []
    for step, sides in zip(H.formula.steps, Polynomials(H).sides):
        if step.sort in ("bool", "int", "word"):
            dense.append(0)
        elif step.operation in ("+", "-", "*", "ite"):
            dense.append(reduce(or_, [dense[i] for i in step.arguments]))
        else:
            dense.append(sides)
    return dense

"""Builds `If` and `Loop` nodes from functions that make their contents."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from ..schemas import Info, Shape
from . import lists
from .builder import Builder
from .graph import Block, Value

Branch = Callable[[], Sequence[Value]]

UNBOUNDED = np.iinfo(np.int64).max


def _common_shape(a: Shape, b: Shape) -> Shape:
    if a is None or b is None or len(a) != len(b):
        return None
    return tuple(x if x == y else None for x, y in zip(a, b, strict=True))


def _numbers_only(shape: Shape) -> Shape:
    return shape and tuple(dim if isinstance(dim, int) else None for dim in shape)


def _hoist_assertions(builder: Builder, condition: Value, blocks: Sequence[Block]) -> None:
    """TensorFlow wraps most assertions in an If, which is then left with nothing to do."""
    for block, taken in zip(blocks, (True, False), strict=True):
        while block.effects and block.effects[0].op == "Assert":
            holds = block.effects[0].inputs[0]
            if block.holds(holds):
                break
            skipped = builder.add("LogicalNot", condition) if taken else condition
            holds = builder.add("LogicalOr", skipped, holds)
            assertion = block.effects.pop(0)
            data = [x for x in assertion.inputs[1:] if x.constant is not None]
            builder.origin = assertion.name
            builder.add_all("Assert", [holds, *data], {})


def build_if(
    builder: Builder, condition: Value, then: Branch, otherwise: Branch
) -> Sequence[Value]:
    origin = builder.origin
    if condition.dtype != "bool":
        condition = builder.add("Cast", condition, DstT="bool")
    if condition.constant is not None:
        return then() if condition.constant.all() else otherwise()
    blocks = []
    for branch in (then, otherwise):
        with builder.nested() as block:
            block.results = list(branch())
        blocks.append(block)
    _hoist_assertions(builder, condition, blocks)
    pairs = list(zip(blocks[0].results, blocks[1].results, strict=True))
    infos = [Info(a.dtype, _common_shape(a.shape, b.shape)) for a, b in pairs]
    builder.origin = origin
    node = builder.node("If", [condition], infos, blocks=blocks)
    outputs = builder.simplified(node) or node.outputs
    return [a if a is b else output for (a, b), output in zip(pairs, outputs, strict=True)]


def build_case(
    builder: Builder, index: Value, branches: Sequence[Branch], first: int = 0
) -> Sequence[Value]:
    """An index that is out of range takes the last branch."""
    if first == len(branches) - 1:
        return branches[first]()
    rest = partial(build_case, builder, index, branches, first + 1)
    return build_if(builder, builder.add("Equal", index, np.int32(first)), branches[first], rest)


@dataclass
class _Variable:
    """What is believed of a loop variable. Beliefs only weaken, until the body bears them out."""

    initial: Value
    shape: Shape
    #: The body hands it on unchanged, so the body may read the value outside instead.
    invariant: bool = False
    #: It starts at 0 and grows by 1, so it is the iteration's number.
    counter: bool = False


def _is_increment(result: Value, of: Value) -> bool:
    node = result.made_by("Add", "AddV2")
    return node is not None and of in node.inputs and any(x.equals(1) for x in node.inputs)


def _survey(
    builder: Builder, initial: Sequence[Value], body: Callable[[Sequence[Value]], Sequence[Value]]
) -> list[_Variable]:
    """Tries the body until the variables' shapes are stable."""
    variables = [_Variable(value, value.shape) for value in initial]
    stable = False
    while not stable:
        with builder.nested() as trial:
            trial.parameters = [
                v.initial
                if v.invariant
                else Value(v.initial.dtype, builder.named(v.shape), resource=v.initial.resource)
                for v in variables
            ]
            results = body(trial.parameters)
        stable = True
        # Shapes that are found while invariants are still opaque would be needlessly weak.
        for variable, parameter, result in zip(variables, trial.parameters, results, strict=True):
            if result is parameter and not variable.invariant:
                variable.invariant, stable = True, False
        for variable, parameter, result in (
            zip(variables, trial.parameters, results, strict=True) if stable else ()
        ):
            variable.counter = variable.initial.equals(0) and _is_increment(result, parameter)
            shape = _common_shape(variable.shape, result.shape)
            stable &= shape == variable.shape
            variable.shape = shape
    for variable in variables:
        variable.counter &= variable.initial.dtype in ("int32", "int64")
    return variables


def _conjuncts(condition: Value) -> Iterator[Value]:
    if node := condition.made_by("LogicalAnd"):
        for term in node.inputs:
            yield from _conjuncts(term)
    elif not condition.equals(True):
        yield condition


def _trip_count(
    builder: Builder, variables: Sequence[_Variable], condition: Callable[[Sequence[Value]], Value]
) -> Value | None:
    """The number of iterations, if the condition only compares counters with outer values."""
    with builder.nested() as trial:
        values = [
            v.initial if v.invariant else Value(v.initial.dtype, builder.named(v.shape))
            for v in variables
        ]
        trial.parameters = [x for x, v in zip(values, variables, strict=True) if not v.invariant]
        terms = list(_conjuncts(condition(values)))
    if trial.effects:
        return None
    counters = [x for x, variable in zip(values, variables, strict=True) if variable.counter]

    def outside(value: Value) -> Value | None:
        """A bound that the condition computes from outer values alone, computed outside."""
        if not trial.holds(value):
            return value
        if not value.node or value.node.blocks:
            return None
        inputs = [outside(x) for x in value.node.inputs]
        return (
            None
            if None in inputs
            else builder.add_all(value.node.op, inputs, value.node.attrs)[value.index]
        )

    limits = []
    for term in terms:
        less = term.made_by("Less")
        limit = less and less.inputs[0] in counters and outside(less.inputs[1])
        if not limit or limit.shape != ():
            return None
        limits.append(builder.add("Cast", limit, DstT="int64"))
    return reduce(partial(builder.add, "Minimum"), limits) if limits else None


def build_loop(
    builder: Builder,
    initial: Sequence[Value],
    condition: Callable[[Sequence[Value]], Value],
    body: Callable[[Sequence[Value]], Sequence[Value]],
) -> list[Value]:
    origin, true = builder.origin, builder.constant(True)
    variables = _survey(builder, initial, body)
    trip_count = _trip_count(builder, variables, condition)
    first_condition = true if trip_count else condition(initial)

    with builder.nested() as block:
        iteration = Value("int64", (), counts=True)
        block.parameters = [iteration]
        values = [
            variable.initial
            if variable.invariant
            else builder.add("Cast", iteration, DstT=variable.initial.dtype)
            if variable.counter
            else Value(variable.initial.dtype, builder.named(variable.shape))
            for variable in variables
        ]
        carried = [i for i, v in enumerate(variables) if not v.invariant]
        block.parameters += [
            Value(initial[i].dtype, ()) if variables[i].counter else values[i] for i in carried
        ]
        results = list(body(values))
        block.results = [true if trip_count else condition(results), *(results[i] for i in carried)]
        written = {
            i: plan
            for i in carried
            if (plan := lists.plan_output(builder, initial[i], values[i], results[i], iteration))
        }
    inputs = [
        trip_count or builder.constant(UNBOUNDED),
        first_condition,
        *(initial[i] for i in carried),
    ]
    infos = [Info(initial[i].dtype, variables[i].shape) for i in carried]

    extras = [extra for plan in written.values() for extra in plan.carried]
    for start, parameter, result in extras:
        inputs.append(start)
        block.parameters.append(parameter)
        block.results.append(result)
        infos.append(Info(parameter.dtype, _numbers_only(parameter.shape)))
    length = trip_count.elements[0] if trip_count and trip_count.elements else builder.symbol()
    length = max(length, 0) if isinstance(length, int) else length
    for item in (item for plan in written.values() for item in plan.stacked):
        block.results.append(item)
        # With no iterations, the runtime makes up the sizes that are not numbers.
        shape = _numbers_only(item.shape)
        infos.append(Info(item.dtype, None if shape is None else (length, *shape)))

    builder.origin = origin
    outputs = iter(builder.node("Loop", inputs, infos, blocks=[block]).outputs)
    finals = [next(outputs) if i in carried else value for i, value in enumerate(initial)]
    made = {i: [next(outputs) for _ in plan.carried] for i, plan in written.items()}
    for i, plan in written.items():
        finals[i] = plan.finish(*made[i], *(next(outputs) for _ in plan.stacked))
    return finals

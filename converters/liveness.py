"""Finds what the outputs and effects depend on, through branches and loops too."""

from .graph import Block, Node, Value


def mark_live(main: Block) -> set[Value]:
    """Fills in `Value.consumers` and `Block.nodes`, and returns the live values."""
    values: set[Value] = set()
    nodes: set[Node] = set()
    carried: dict[Value, tuple[Node, int]] = {}

    def read(value: Value, reader: Node | None) -> None:
        if reader and reader not in value.consumers[-1:]:
            value.consumers.append(reader)
        if value in values:
            return
        values.add(value)
        if value in carried:
            loop, position = carried[value]
            read(loop.inputs[2 + position], loop)
            read(loop.blocks[0].results[1 + position], loop)
        elif node := value.node:
            run(node)
            if node.op == "If":
                for branch in node.blocks:
                    read(branch.results[value.index], node)
            elif node.op == "Loop" and value.index < len(node.inputs) - 2:
                read(node.blocks[0].parameters[1 + value.index], None)
            elif node.op == "Loop":
                read(node.blocks[0].results[1 + value.index], node)

    def run(node: Node) -> None:
        if node in nodes:
            return
        nodes.add(node)
        for value in node.inputs[:2] if node.op == "Loop" else node.inputs:
            read(value, node)
        if node.op == "Loop":
            body = node.blocks[0]
            carried.update((value, (node, i)) for i, value in enumerate(body.parameters[1:]))
            read(body.results[0], node)
        for block in node.blocks:
            for effect in block.effects:
                run(effect)

    for effect in main.effects:
        run(effect)
    for result in main.results:
        read(result, None)
    for node in sorted(nodes, key=lambda node: node.number):
        node.block.nodes.append(node)
    return values

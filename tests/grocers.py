"""One small taxonomy, and the means to write it in any layout."""

import warnings
from typing import NamedTuple

import lear_fast as lf

ROWS = [
    *[(1, 0, "Food"), (2, 1, "Hot drinks"), (3, 2, "Tea"), (4, 2, "Café au lait")],
    *[(5, 1, "Fruit"), (6, 5, "Pears"), (7, 0, "Tools"), (8, 7, "Saws")],
]


class Node(NamedTuple):
    id: int
    parent: int | str
    name: str

    @property
    def steps(self):
        return [*(NODES[self.parent - 1].steps if self.parent else []), self]

    @property
    def below(self):
        return [node for node in NODES if node.parent == self.id]

    def fields(self):
        names = [node.name for node in self.steps]
        return self._asdict() | {
            "above": "".join(names[-2:-1]),
            "depth": len(names),
            "indent": "  " * (len(names) - 1),
            "path": " > ".join(names),
            "levels": ",".join([*names, "", ""][:3]),
            "stairs": "," * (len(names) - 1) + self.name,
            "number": ".".join(f"0{node.id}" for node in self.steps),
            "children": "|".join(str(node.id) for node in self.below),
        }


NODES = [Node(number, parent or "", name) for number, parent, name in ROWS]
LEAVES = [node for node in NODES if not node.below]
PLACED = [node for node in NODES if node.parent]
EDGES = sorted((node.name, node.steps[-2].name) for node in PLACED)


def lines(header, row, nodes=NODES):
    return header + "\n" * bool(header) + "".join(row.format(**n.fields()) + "\n" for n in nodes)


def nest(record, nodes=None):
    """`record` makes each node's from the node and its children's."""
    nodes = [node for node in NODES if not node.parent] if nodes is None else nodes
    return [record(node, nest(record, node.below)) for node in nodes]


def edges(tree):
    return sorted((c.label, tree[parent].label) for c in tree.values() for parent in c.parents)


def check(source, **options):
    """That it is this taxonomy, and gives these edges as hypernyms too."""
    tree = lf.Taxonomy.load(source, **options)
    assert (edges(tree), len(tree)) == (EDGES, len(NODES))
    if not options:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*(missing cells|each key was taken)")
            assert sorted(lf.Constraints(hypernyms=source).hypernyms) == EDGES
    return tree

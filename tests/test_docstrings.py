"""The library documents its public names."""

import ast
from pathlib import Path

ROOT = Path(__file__).parents[1]
LIBRARY = ROOT / "lib/ringcast"
TREES = {
    ".".join(path.relative_to(LIBRARY).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in LIBRARY.rglob("[!_]*.py")
}


def test_every_public_name_has_a_docstring():
    def undocumented(parent):
        for node in parent.body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
                yield from [] if ast.get_docstring(node) else [node.name]
                yield from undocumented(node) if isinstance(node, ast.ClassDef) else []

    assert not [(module, name) for module, tree in TREES.items() for name in undocumented(tree)]

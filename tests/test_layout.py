"""The library keeps to the layout that the contributing page gives."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
LIBRARY = ROOT / "lib/ringcast"
TREES = {
    ".".join(path.relative_to(LIBRARY).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in LIBRARY.rglob("[!_]*.py")
}


def imports(module):
    names = set()
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("ringcast"):
            names |= {node.module, *(f"{node.module}.{each.name}" for each in node.names)}
    return {name.removeprefix("ringcast.") for name in names} & set(TREES)


def test_imports_run_one_way():
    page = (ROOT / "docs/contributing.md").read_text(encoding="utf-8")
    rows = [line for line in page.splitlines() if line.startswith("|")][2:]
    layers = {name: k for k, row in enumerate(rows) for name in re.findall(r"`(\w+)/?`", row)}
    assert set(layers) <= {module.split(".")[0] for module in TREES}
    layer = {module: layers.get(module.split(".")[0], layers["model"]) for module in TREES}
    assert not [(m, other) for m in TREES for other in imports(m) if layer[other] > layer[m]]
    TopologicalSorter({module: imports(module) for module in TREES}).prepare()  # raises on a cycle


def test_every_public_name_has_a_docstring():
    def undocumented(parent):
        for node in parent.body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
                yield from [] if ast.get_docstring(node) else [node.name]
                yield from undocumented(node) if isinstance(node, ast.ClassDef) else []

    assert not [(module, name) for module, tree in TREES.items() for name in undocumented(tree)]

"""Data flow one way: no module imports itself by way of others, lazily or for types included."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import bmds


def import_graph(package):
    """For each module in a folder, the modules there that any of its lines import."""
    paths = {}
    for path in package.rglob("*.py"):
        parts = path.relative_to(package.parent).with_suffix("").parts
        paths[".".join(parts).removesuffix(".__init__")] = path
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                assert node.level == 0, f"{name} has a relative import"
                members = (f"{node.module}.{alias.name}" for alias in node.names)
                graph[name] |= {member if member in paths else node.module for member in members}
    return {name: imported & paths.keys() for name, imported in graph.items()}


def test_no_import_cycles():
    graph = import_graph(Path(bmds.__file__).parent)
    graph["bmds"] |= {f"bmds.{home}" for home in [*bmds._HOMES.values(), *bmds._MODULES]}
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("bmds.posterior.record") < order.index("bmds.results") < order.index("bmds")


@pytest.mark.parametrize(
    "back", ["def f():\n    import ring.a", "if TYPE_CHECKING:\n    from ring.a import A"]
)
def test_a_hidden_cycle_is_found(tmp_path, back):
    (package := tmp_path / "ring").mkdir()
    (package / "a.py").write_text("from ring import b")
    (package / "b.py").write_text(back)
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(package)).prepare()

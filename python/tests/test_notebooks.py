import pathlib
import re

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = pathlib.Path(__file__).parents[2] / "notebooks"
# For each notebook, the constant that sets its size, and a small value for it.
SIZES = {
    "1-grundys-game": ("TO", "2**18"),
    "2-mum": ("TOP", "12"),
    "3-theorems": ("MODULI", "range(2, 13)"),
    "4-octal-games": ("TO", "1000"),
    "5-your-own-game": ("TO", "200"),
    "6-from-rules-to-theorem": ("TO", "20"),
    "7-graphs": ("VERTICES", "5"),
}


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_at_a_small_size(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    assert any(cell.get("outputs") for cell in notebook.cells), "it is committed with its outputs"
    name, small = SIZES[path.stem]
    for cell in notebook.cells:
        cell.source = re.sub(rf"(?m)^{name} = .*", f"{name} = {small}", cell.source)
    (tmp_path / "data").symlink_to(NOTEBOOKS.parent / "data")
    folder = tmp_path / "notebooks"
    folder.mkdir()
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    assert any(
        "image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    )

import pathlib

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = pathlib.Path(__file__).parents[2] / "notebooks"


@pytest.mark.parametrize("name", ["1-grundys-game", "2-mum", "3-theorems", "4-octal-games", "5-your-own-game"])
def test_a_notebook_runs_at_a_small_size(name, tmp_path, monkeypatch):
    monkeypatch.setenv("MEXLAB_SMALL", "1")
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    assert any(cell.get("outputs") for cell in notebook.cells), "it is committed with its outputs"
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert any(
        "image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    )

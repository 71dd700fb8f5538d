from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
NOTEBOOKS = sorted([*FOLDER.glob("*.ipynb"), *FOLDER.glob("lessons/*.ipynb")])

# Panels draw in the background, where an error becomes a message. Waiting for one raises it again.
WAIT_FOR_PANELS = """
import gc
from boundlib.dashboard import Panel
for _panel in [each for each in gc.get_objects() if issubclass(type(each), Panel)]:
    _panel.wait()
"""


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_clean_and_runs_in_a_fresh_kernel(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    notebook.cells.append(nbformat.v4.new_code_cell(WAIT_FOR_PANELS))
    client = NotebookClient(notebook, timeout=600, store_widget_state=False, resources={"metadata": {"path": tmp_path}})
    outputs = [output for cell in client.execute().cells for output in cell.get("outputs", [])]
    assert outputs
    assert not [output.text for output in outputs if output.get("name") == "stderr"]

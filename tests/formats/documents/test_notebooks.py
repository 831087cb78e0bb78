import json

import pytest

from tests.support.server import write_tree

PLOT = "iVBORw0KGgo" + "A" * 160_000
NOTEBOOK = {
    "metadata": {"language_info": {"name": "python"}},
    "cells": [
        {"cell_type": "markdown", "source": ["# Sales\n", f"![logo](data:image/png;base64,{PLOT})"]},
        {
            "cell_type": "code",
            "source": "plot(totals)",
            "outputs": [
                {"output_type": "stream", "text": ["42 rows\n"]},
                {"output_type": "display_data", "data": {"image/png": PLOT, "text/plain": ["<Figure>"]}},
                {"output_type": "display_data", "data": {"text/html": "<b>table</b>"}},
                {"output_type": "error", "ename": "KeyError", "traceback": ["\x1b[0;31mKeyError\x1b[0m: 'q5'"]},
            ],
        },
    ],
}
AS_TEXT = """\
[cell 1: markdown]
# Sales
![logo](data:image/png;…)

[cell 2: code]
```python
plot(totals)
```

```output
42 rows
```

```output
<Figure>
```

[image/png output not shown]

[text/html output not shown]

```output
KeyError: 'q5'
```
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_cells_and_text_output_without_the_plot(server, owner, encoding):
    write_tree(server.root, {"Sales.IPYNB": json.dumps(NOTEBOOK, indent=1).encode(encoding)})
    result = owner.call("read_file", path="Sales.IPYNB")
    assert result.text == AS_TEXT
    assert "converted from notebook; raw=true gives the JSON" in result.note
    assert json.loads("".join(page.text for page in owner.pages("read_file", path="Sales.IPYNB", raw=True))) == NOTEBOOK
    assert owner.call("search_text", pattern="42 rows").text == "Sales.IPYNB:11:42 rows"
    assert owner.call("get_outline", path="Sales.IPYNB").text == "2-24 # Sales"


def test_a_flood_of_output_keeps_its_start_and_end(server, owner):
    output = {"text": "".join(f"epoch {number}\n" for number in range(20_000))}
    write_tree(server.root, {"a.ipynb": json.dumps({"cells": [{"cell_type": "code", "outputs": [output]}]})})
    result = owner.call("read_file", path="a.ipynb")
    assert "epoch 0\n" in result.text and "epoch 19999\n" in result.text and "characters left out" in result.text
    assert result.next is None


@pytest.mark.parametrize("content", ["<<<<<<< HEAD", "[]", '{"cells": [1]}', "[" * 100_000])
def test_a_broken_notebook_points_to_raw(server, owner, content):
    write_tree(server.root, {"a.ipynb": content})
    assert "not valid notebook JSON. raw=true" in owner.refusal("read_file", path="a.ipynb")

"""Pictures of sequences, tables and MuM. Each function returns a figure, and draws into any given `ax`.

A `source` is a game, a table, or a file of values. `from_` is the first heap.
`columns` may be `heap_column` and `value_column`.
The colours stay distinct with any colour blindness, and categories also differ in shape or hatching.
"""

from ._grid import grid
from ._mum import claim_map, mum_grid
from ._sequences import histogram, values, wrapped

__all__ = ["claim_map", "grid", "histogram", "mum_grid", "values", "wrapped"]

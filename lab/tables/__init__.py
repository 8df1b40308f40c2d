"""The one reader of tables. `lab.tables.writing` writes them."""

from lab.tables.columns import Column
from lab.tables.reading import read_table
from lab.tables.spelling import fold
from lab.tables.table import Table

__all__ = ["Column", "Table", "fold", "read_table"]

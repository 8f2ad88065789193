"""The one reader of files. DuckDB groups the rows as text; labels get their types after counting."""

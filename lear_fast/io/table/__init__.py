"""The table pipeline that all readers share.

`reader` opens CSV, Excel or Parquet as a `rows.Table`, and `frames` adapts a data frame. `header`
finds the header, `schemas` says what its names mean, and `values` interprets single cells.
"""

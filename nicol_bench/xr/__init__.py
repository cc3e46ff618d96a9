"""`nicol bench xr`."""

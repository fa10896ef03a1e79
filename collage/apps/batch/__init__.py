"""Many collages at once, on this machine or on a Dask cluster."""

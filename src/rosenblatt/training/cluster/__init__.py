"""Training on Dask. Rows stay on the workers; only statistics, a sample and weights reach the client.

Dask is imported only when a cluster is used.
"""

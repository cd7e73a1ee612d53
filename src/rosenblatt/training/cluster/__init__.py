"""Training on Dask. Only statistics, a sample of the rows and weights reach the client.

Dask is imported only when a cluster is used.
"""

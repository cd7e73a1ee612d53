"""Training on Dask. Rows stay on the workers; only statistics and weights reach the client.

Dask is imported only when a cluster is used.
"""

from rosenblatt.training.cluster.connection import connect
from rosenblatt.training.cluster.mixing import for_mixing
from rosenblatt.training.cluster.parts import Collection, Parts, is_collection

__all__ = ["Collection", "Parts", "connect", "for_mixing", "is_collection"]

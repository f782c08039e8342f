"""The engine's front desk: what the owner can see and do, in frozen values.

An operation takes the `Context`, then ids, then at most one `asked` value, and returns a view. The
first line of its docstring is its summary in the API's description.
"""

from storage.database import StorageError

__all__ = ["StorageError"]

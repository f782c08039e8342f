"""Every query, a file to a table. A transaction has them as attributes, such as `tx.waits`."""

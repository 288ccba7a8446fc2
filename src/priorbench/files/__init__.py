"""Safe writing, digests and file formats."""

"""What the user's code really imported and read. `verify` and `numbers check` both rest on this."""

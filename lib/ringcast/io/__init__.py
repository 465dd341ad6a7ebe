"""Everything that knows about files, headers and units. `assemble.read` is the way in."""

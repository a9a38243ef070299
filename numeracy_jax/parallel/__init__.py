"""Work that is shared among devices and among hosts."""

"""The artifact store: one module defines the format, one writes it and one reads it."""

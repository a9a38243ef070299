"""From typed numerals to whole quantities, in plain Python."""

"""Units: their symbols, their names in each language, and the grammar that combines them."""

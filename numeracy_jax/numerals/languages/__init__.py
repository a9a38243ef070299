"""Each language's words, as a table in `tables/`, and how to tell which one a text is in."""

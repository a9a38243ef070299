"""Works a number out from the article: operands, candidates, a shortlist, and its scorer."""

"""Array types, argument checks, options and file writing, for every other stage."""

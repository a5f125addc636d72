"""Self-contained pages, with no scripts: one for each site, and an index."""

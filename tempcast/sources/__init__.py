"""Services and file families, each converted to core types at the edge."""

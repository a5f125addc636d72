"""Reading the store as records and versions, and the rules for what is served and what is stale."""

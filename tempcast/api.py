"""What the commands can do, returning DataFrames."""

"""What the jobs return, as plain data. The command line and the Python API render the same results."""

"""One module for each thing that a user asks for. Jobs join the layers below, and print nothing."""

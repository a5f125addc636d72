"""The jobs that the commands and the API run. They join the other layers and print nothing."""

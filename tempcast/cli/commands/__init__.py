"""One file for each command: it parses, calls one workflow and renders."""

"""Results as people and other programs read them: terminal, HTML and exports."""

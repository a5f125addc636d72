"""The vocabulary and the arithmetic that everything else shares. No I/O."""

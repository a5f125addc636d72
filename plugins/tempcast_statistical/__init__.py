"""The references and the statistical models. None of them needs torch."""

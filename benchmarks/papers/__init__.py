"""The parts of the reproduction benchmark: the two papers' tasks, and the page that reports them."""

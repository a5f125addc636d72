"""Speed and memory of whole processes: `python -m benchmarks.speed [PART]...`"""

"""Files and built-in examples, read into a `Dataset`."""

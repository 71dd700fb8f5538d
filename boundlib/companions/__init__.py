"""The four companion methods. They take arrays, never a study."""

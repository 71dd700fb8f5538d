"""Pure functions from results and settings to figures and views. Nothing here holds state."""

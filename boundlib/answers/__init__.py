"""One file for each section: from a study and settings to its sentence, figures and tables."""

"""The course: the lessons' live figures and their self-checking questions."""

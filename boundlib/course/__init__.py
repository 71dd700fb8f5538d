"""The course: the list of lessons, their live figures and their self-checking questions."""

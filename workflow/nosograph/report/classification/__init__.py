"""Tables, figures and words of a classification study."""

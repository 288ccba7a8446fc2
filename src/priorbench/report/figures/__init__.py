"""One module for each topic, so that an edit redraws only its own figures."""

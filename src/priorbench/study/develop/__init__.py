"""`priorbench try`: a few of a study's fits, at once and with nothing kept."""

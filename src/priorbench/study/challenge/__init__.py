"""`priorbench challenge`: new methods in someone else's study, which is not run again."""
